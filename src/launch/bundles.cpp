#include "launch/bundles.hpp"

#include <algorithm>

namespace copse::detail {

std::vector<std::string_view> bundle_of(std::string_view file, const device_info& device) {
  // The scan comes first, since it says how work-groups sum.
  std::vector<std::string_view> bundle{"algorithms/scan.cl",       "algorithms/select.cl",
                                       "algorithms/gather.cl",     "algorithms/short_text.cl",
                                       "algorithms/masks.cl",      "column/offsets.cl",
                                       "index/dictionary/slots.cl"};
  const std::vector<std::string_view> tallies{"algorithms/tally.cl", "algorithms/tally_results.cl"};
  if (device.kind == device_kind::cpu) {
    // PoCL compiles a kernel at its first launch, so there one that is never launched costs little.
    bundle.insert(bundle.end(), tallies.begin(), tallies.end());
  }
  return std::ranges::count(bundle, file) != 0    ? bundle
         : std::ranges::count(tallies, file) != 0 ? tallies
                                                  : std::vector{file};
}

}  // namespace copse::detail
