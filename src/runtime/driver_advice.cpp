#include "runtime/driver_advice.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

namespace copse::detail {
namespace {

constexpr std::string_view pocl_platform = "Portable Computing Language";
constexpr const char* vendors_folder = "/etc/OpenCL/vendors";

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

std::string advice_on_unloaded(const driver_survey& found) {
  if (found.registered.size() <= found.platforms.size()) {
    return {};
  }
  std::string names;
  for (const std::string& name : found.registered) {
    names.append(names.empty() ? "" : ", ").append(name);
  }
  return fmt::format(
      "\nNot every driver in {} ({}) was loaded; check OCL_ICD_VENDORS, and that the library that "
      "each file names is there and has its device",
      vendors_folder, names);
}

}  // namespace

std::vector<std::string> registered_drivers() {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (std::filesystem::directory_iterator file(vendors_folder, unreadable), end; file != end;
       file.increment(unreadable)) {
    if (file->path().extension() == ".icd") {
      names.push_back(file->path().filename());
    }
  }
  std::ranges::sort(names);
  return names;
}

std::string driver_advice(const driver_survey& found) {
  const auto is_pocl = [](const std::string& name) {
    return name == pocl_platform || name.starts_with("pocl");
  };
  const std::string unloaded = advice_on_unloaded(found);
  bool may_have_gpu_driver =
      std::ranges::count(found.devices, device_kind::gpu, &device_info::kind) != 0 ||
      (!unloaded.empty() && !std::ranges::all_of(found.registered, is_pocl));
  std::string advice;
  for (const std::string& platform : found.platforms) {
    if (std::ranges::count(found.devices, platform, &device_info::platform) == 0) {
      advice += advice_on_empty(platform);
      may_have_gpu_driver = may_have_gpu_driver || !is_pocl(platform);
    }
  }
  advice += unloaded;
  if (std::ranges::count(found.devices, device_kind::cpu, &device_info::kind) == 0 &&
      std::ranges::none_of(found.platforms, is_pocl) &&
      std::ranges::none_of(found.registered, is_pocl)) {
    advice += "\nTo use the CPU, install PoCL (apt install pocl-opencl-icd)";
  }
  if (!may_have_gpu_driver) {
    advice += "\nA GPU needs its vendor's OpenCL driver";
  }
  return advice +
         "\nIf an NVIDIA GPU is missing, its driver may not be registered, as is common in "
         "containers: write the line libnvidia-opencl.so.1 to /etc/OpenCL/vendors/nvidia.icd";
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
