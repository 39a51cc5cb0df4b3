#include "runtime/driver_advice.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "runtime/driver_search.hpp"
#include "runtime/vendor.hpp"

namespace copse::detail {
namespace {

/// As PoCL chooses it.
std::filesystem::path pocl_cache_folder() {
  if (const char* chosen = std::getenv("POCL_CACHE_DIR")) {
    return chosen;
  }
  if (const char* caches = std::getenv("XDG_CACHE_HOME"); caches != nullptr && *caches != '\0') {
    return std::filesystem::path(caches) / "pocl/kcache";
  }
  const char* home = std::getenv("HOME");
  return home != nullptr ? std::string(home) + "/.cache/pocl/kcache" : "/tmp/pocl/kcache";
}

/// What would keep this process from making the folder, or files in it.
std::error_code obstacle_to_writing(std::filesystem::path folder) {
  while (faccessat(AT_FDCWD, (folder / ".").c_str(), W_OK | X_OK, AT_EACCESS) != 0) {
    if (errno != ENOENT || !folder.has_relative_path()) {
      return {errno, std::generic_category()};
    }
    folder = folder.parent_path();
  }
  return {};
}

std::string advice_on_empty(const std::string& platform) {
  if (platform != pocl_platform) {
    return fmt::format(
        "\nThe driver '{}' is installed, but offers no device; check that it supports your "
        "hardware, and that this process may use it",
        platform);
  }
  const std::string cache = cache_advice(platform);
  return !cache.empty() ? cache
                        : fmt::format(
                              "\nPoCL is installed, but offers no device; check POCL_DEVICES, and "
                              "that it can write its cache in '{}', which POCL_CACHE_DIR moves",
                              pocl_cache_folder().string());
}

bool has_words(std::string_view text, std::string_view word) {
  return text.find(word) != std::string_view::npos;
}

std::string_view name_of(gpu_maker maker) {
  return std::array{"NVIDIA", "AMD", "Intel"}.at(static_cast<std::size_t>(maker));
}

std::string advice_on_nvidias_library(const driver_survey& found) {
  const auto tried = std::ranges::find(found.tried, nvidia_library, &opened_driver::library);
  if (tried == found.tried.end() || tried->failure.empty()) {
    return "its OpenCL driver offers no device; check that nvidia-smi shows the GPU, and that "
           "CUDA_VISIBLE_DEVICES names it";
  }
  return fmt::format(
      "its OpenCL driver cannot be loaded ({}). Install it (Debian: nvidia-opencl-icd; Ubuntu: the "
      "libnvidia-compute package of your driver's version), or add its folder, such as "
      "/usr/local/nvidia/lib64, to LD_LIBRARY_PATH. A container needs 'compute' among its "
      "NVIDIA_DRIVER_CAPABILITIES",
      tried->failure);
}

std::string cause_and_cure(const present_gpu& gpu, const driver_survey& found) {
  switch (gpu.obstacle) {
    case gpu_obstacle::wsl:
      return "NVIDIA has no OpenCL driver for WSL2, only CUDA. No package or setting changes that; "
             "Copse can use this GPU only from Linux itself";
    case gpu_obstacle::no_permission:
      return fmt::format(
          "this user may not open {}; join the group that owns that file, and log in again",
          gpu.node);
    case gpu_obstacle::no_kernel_driver:
      return "NVIDIA's kernel driver is not running it; install that driver (Debian: nvidia-driver "
             "and nvidia-opencl-icd; Ubuntu: ubuntu-drivers install), and restart";
    case gpu_obstacle::none:
      break;
  }
  if (!found.setting.empty()) {
    return fmt::format("no driver that {} allows offers it; unset that variable", found.setting);
  }
  if (gpu.maker == gpu_maker::nvidia) {
    return advice_on_nvidias_library(found);
  }
  return gpu.maker == gpu_maker::amd
             ? "no OpenCL driver offers it; install ROCm's OpenCL runtime if that supports the "
               "GPU, and give a container /dev/kfd too"
             : "no OpenCL driver offers it; install Intel's (apt install intel-opencl-icd) if that "
               "supports the GPU";
}

}  // namespace

std::string gpu_advice(const driver_survey& found) {
  std::string advice;
  const auto add = [&](const std::string& line) { advice += has_words(advice, line) ? "" : line; };
  std::string listed;
  for (const device_info& device : found.devices) {
    if (device.kind == device_kind::gpu) {
      listed += fmt::format("{} {} ", device.platform, device.name);
      if (!device.why_unusable.empty()) {
        add(
            fmt::format("\nThe GPU '{}' cannot be used with the driver '{}': {}; try its maker's "
                        "newest OpenCL driver",
                        device.name, device.platform, device.why_unusable));
      }
    }
  }
  for (const present_gpu& gpu : found.gpus) {
    if (!has_words(listed, name_of(gpu.maker))) {
      add(fmt::format("\nAn {} GPU is here, but {}", name_of(gpu.maker),
                      cause_and_cure(gpu, found)));
    }
  }
  return advice;
}

std::string driver_advice(const driver_survey& found) {
  const auto lists = [&](device_kind kind) {
    return std::ranges::count(found.devices, kind, &device_info::kind) != 0;
  };
  std::string advice = gpu_advice(found);
  bool may_have_cpu_driver = lists(device_kind::cpu);
  for (const std::string& platform : found.platforms) {
    if (std::ranges::count(found.devices, platform, &device_info::platform) == 0) {
      advice += advice_on_empty(platform);
      may_have_cpu_driver = may_have_cpu_driver || platform == pocl_platform;
    }
  }
  for (const opened_driver& driver : found.tried) {
    // NVIDIA's is tried on every machine.
    if (!driver.failure.empty() && driver.library != nvidia_library) {
      advice += fmt::format("\nThe driver {} cannot be loaded: {}", driver.library, driver.failure);
      if (has_words(driver.failure, "libstdc++")) {
        advice += "; set LD_PRELOAD to the newer libstdc++.so.6 that came with it";
      }
    }
  }
  if (!found.setting.empty() && !has_words(advice, found.setting)) {
    advice += fmt::format("\nNo other drivers were looked for, since {} is set", found.setting);
  }
  if (!may_have_cpu_driver) {
    advice += "\nTo use the CPU, install PoCL (apt install pocl-opencl-icd)";
  }
  if (!lists(device_kind::gpu) && found.gpus.empty()) {
    advice +=
        "\nThis process sees no GPU. A container must be started with one (docker run --gpus all), "
        "and CUDA_VISIBLE_DEVICES must not hide it";
  }
  return advice;
}

std::string cache_advice(std::string_view platform) {
  const std::filesystem::path folder = pocl_cache_folder();
  const auto obstacle = platform == pocl_platform ? obstacle_to_writing(folder) : std::error_code();
  if (!obstacle) {
    return {};
  }
  return fmt::format(
      "\nPoCL is installed, but cannot work without writing its cache in '{}' ({}); set "
      "POCL_CACHE_DIR to a folder that you can write",
      folder.string(), obstacle.message());
}

}  // namespace copse::detail
