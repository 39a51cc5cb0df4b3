#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace copse::detail {

enum class gpu_maker { nvidia, amd, intel };

/// What stands between this process and a GPU, before any OpenCL driver is asked.
enum class gpu_obstacle { none, no_permission, no_kernel_driver, wsl };

struct present_gpu {
  gpu_maker maker{};
  gpu_obstacle obstacle{};
  /// With `no_permission`, the file in /dev that is refused.
  std::string node{};

  friend bool operator==(const present_gpu&, const present_gpu&) = default;
};

/// The GPUs that Linux has for this process, as /dev, /proc and /sys under `root` tell. Left out
/// are those that only drive a display, and those that a container, a job scheduler or a variable
/// such as CUDA_VISIBLE_DEVICES withholds.
std::vector<present_gpu> present_gpus(const std::filesystem::path& root = "/");

}  // namespace copse::detail
