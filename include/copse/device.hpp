#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <copse/detail/opencl.hpp>

namespace copse {

enum class device_kind { gpu, cpu, other };

/// What an OpenCL device is and what it can do. Sizes of memory are in bytes.
struct device_info {
  std::size_t number = 0;  ///< Its position in `devices()`.
  std::string name;
  std::string platform;
  std::string version;  ///< Such as "OpenCL 3.0 CUDA".
  std::string driver;   ///< The driver's version.
  device_kind kind = device_kind::other;

  bool coarse_grained_svm = false;
  bool fine_grained_svm = false;
  bool svm_atomics = false;
  bool shares_host_memory = false;

  std::uint64_t memory = 0;
  std::uint64_t max_allocation = 0;
  std::uint64_t local_memory = 0;
  std::size_t compute_units = 0;
  std::size_t max_work_group_size = 0;
  std::array<std::size_t, 3> max_work_item_sizes{};

  std::string why_unusable;  ///< Empty if Copse can use the device.
  cl_device_id native = nullptr;
};

/// Every device of every OpenCL platform, usable or not; empty if there is no driver.
/// Safe to call from many threads, also as the process's first use of OpenCL.
[[nodiscard]] std::vector<device_info> devices();

/// The best usable device that matches: "gpu", "cpu", a number in `devices()`, or part of a name,
/// in any letter case. An empty selector stands for `$COPSE_DEVICE`, or for any device if that is
/// unset. GPUs rank first, then compute units. Throws `no_device` if none matches.
[[nodiscard]] device_info select_device(std::string_view selector = {});

/// A message for your users if `select_device(selector)` falls to the CPU because the machine's GPU
/// cannot be used, with the cause and a cure. Empty if there is no such GPU, or if the selector or
/// `$COPSE_DEVICE` chooses the device. The library itself prints nothing.
[[nodiscard]] std::string fallback_warning(std::string_view selector = {});

}  // namespace copse
