#pragma once

#include <cstddef>
#include <vector>

#include <copse/device.hpp>

#include "harness/scenario.hpp"

namespace bench {

#ifdef COPSE_BENCH_ABSEIL
inline constexpr bool has_abseil = true;
#else
inline constexpr bool has_abseil = false;
#endif

struct plan_options {
  bool quick = false;
  /// Larger sizes are cut down to this.
  unsigned max_log2_keys = 28;
  std::size_t queries = 0;
  /// 0 without the IP table.
  std::size_t ip_keys = 0;
  bool thrust = false;
};

/// The benchmarks that `device` has the memory for, ordered so that each set of keys and each
/// container is made once.
std::vector<scenario> make_plan(const copse::device_info& device, const plan_options& options);

}  // namespace bench
