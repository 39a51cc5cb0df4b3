#include "table/window_bounds.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

/// As in kernels/table/windows.cl.
struct window_rule {
  std::uint64_t length;
  std::uint32_t float_type;
  std::uint32_t includes_start;
  std::uint32_t includes_end;
  std::uint32_t groups;
};

}  // namespace

kernel windows_kernel(const context& device, std::string_view name) {
  return library_program(device, {"table/windows.cl"})[name];
}

region window_bounds(const timeline& line, const window_span& span) {
  const context& device = line.device();
  const window_rule rule{
      span.length, is_floating(span.times) && span.length != 0 ? number_of(span.times) : 0,
      span.includes_start, span.includes_end, static_cast<std::uint32_t>(line.groups())};
  const auto found = [&](bool sampling, const region& samples) {
    const std::size_t count = sampling ? divide_up(line.size(), leg_places) : line.size();
    region bounds = region::scratch(device, count, 2 * sizeof(row));
    windows_kernel(device, "find_windows")(at_least(sampling ? count : line.sweep_items()),
                                           line.times(), line.codes(), line.starts(), line.count(),
                                           rule, std::uint32_t{sampling}, samples, bounds);
    return bounds;
  };
  const region none(device);
  return found(false, line.size() > leg_places ? found(true, none) : none);
}

marked_places::marked_places(const region& flags, std::size_t size) : marked_places(flags.owner()) {
  if (const selection chosen(flags, size); chosen.size() != 0) {
    marks = chosen.marks();
    before = chosen.starts();
  }
}

shared_column counts_in(const timeline& line, const region& bounds, const marked_places& skipped) {
  const context& device = line.device();
  shared_column counts = new_column(device, line.size(), {scalar::i64});
  windows_kernel(device, "count_in_windows")(at_least(line.tour_items()), bounds, skipped.marks,
                                             skipped.before, line.rows(), line.tour(), line.count(),
                                             counts.memory(device));
  return counts;
}

}  // namespace copse::detail
