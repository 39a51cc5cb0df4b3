// The host memory that a container takes when only library calls use it.

#include <fstream>
#include <optional>
#include <span>
#include <stdexcept>

#include <malloc.h>
#include <unistd.h>

#include "harness/dispatch.hpp"
#include "harness/runners.hpp"
#include "harness/sampling.hpp"

namespace bench {
namespace {

constexpr double mebibyte = 1 << 20;

double resident_bytes() {
#ifdef __GLIBC__
  // Freed memory that the heap keeps would count as growth, or hide some.
  malloc_trim(0);
#endif
  double mapped_pages = 0;
  double resident_pages = 0;
  if (!(std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages)) {
    throw std::runtime_error("could not read the resident memory from /proc/self/statm");
  }
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

measurement measure_growth(const copse::device_info& hardware, std::span<const u64> keys,
                           const auto& build, const auto& use) {
  // A context keeps freed memory, so only a new one has to allocate.
  const copse::context device(hardware);
  // Enough to make the staging buffers. It stays, so that its memory cannot be reused.
  const auto some = keys.first(keys.size() / 4);
  const auto warm_up = build(device, some);
  use(warm_up, some);

  const double before = resident_bytes();
  std::optional<decltype(build(device, keys))> held;
  const double seconds = seconds_of([&] {
    held.emplace(build(device, keys));
    device.wait();
  });
  use(*held, keys);
  measurement result{{seconds}, keys.size(), held->bytes(), keys.size()};
  result.counters["host_growth_mib"] = (resident_bytes() - before) / mebibyte;
  result.counters["held_mib"] = static_cast<double>(held->bytes()) / mebibyte;
  return result;
}

}  // namespace

measurement run_footprint(fixture& shared, const scenario& task) {
  const copse::device_info& hardware = shared.device().device();
  const std::span<const u64> keys = shared.data<u64>(task).shuffled_keys();
  if (task.who == contender::array) {
    return measure_growth(
        hardware, keys,
        [](const copse::context& device, auto elements) {
          return copse::array<u64>(device, elements);
        },
        [](const auto& copy, auto elements) { expect_copy(copy, elements); });
  }
  return with_builder<u64>(task.who, [&](const auto& build) {
    return measure_growth(hardware, keys, build, [](const auto& index, auto entries) {
      expect_entries(index, entries, entries.size());
    });
  });
}

}  // namespace bench
