#include "runtime/gpu_hardware.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <string_view>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "runtime/folder_entries.hpp"

namespace copse::detail {
namespace {

using std::filesystem::path;

bool is_there(const path& file) { return ::access(file.c_str(), F_OK) == 0; }

std::string first_word(const path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

std::string kernel_driver_of(const path& device) {
  std::error_code unbound;
  return read_symlink(device / "driver", unbound).filename();
}

/// The files whose name is `stem` and a number.
std::vector<path> numbered_nodes(const path& folder, std::string_view stem) {
  std::vector<path> nodes = folder_entries(folder);
  std::erase_if(nodes, [&](const path& node) {
    const std::string name = node.filename();
    return !name.starts_with(stem) || name.size() == stem.size() ||
           name.find_first_not_of("0123456789", stem.size()) != std::string::npos;
  });
  return nodes;
}

/// A list of numbers or UUIDs hides all GPUs if it starts with neither, as "" and "-1" do.
bool hides_all(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && (*value < '0' || *value > '9') &&
         !std::string_view(value).starts_with("GPU-") &&
         !std::string_view(value).starts_with("MIG-");
}

/// A GPU that needs both nodes; none if a cgroup withholds it, which is EPERM and not EACCES.
std::optional<present_gpu> gpu_behind(gpu_maker maker, const path& own, const path& shared) {
  for (const path& node : {own, shared}) {
    if (faccessat(AT_FDCWD, node.c_str(), R_OK | W_OK, AT_EACCESS) != 0 && errno != ENOENT) {
      return errno == EACCES
                 ? std::optional(present_gpu{maker, gpu_obstacle::no_permission, node.string()})
                 : std::nullopt;
    }
  }
  return present_gpu{maker};
}

/// A container sees the host's cards in /sys, but has a /dev of its own.
bool sees_all_of_dev(const path& root) {
  bool whole = false;
  std::ifstream mounts(root / "proc/mounts");
  for (std::string source, place, type, rest;
       mounts >> source >> place >> type && std::getline(mounts, rest);) {
    whole = place == "/dev" ? type == "devtmpfs" : whole;
  }
  return whole;
}

std::optional<present_gpu> nvidia_without_node(const path& root) {
  if (is_there(root / "dev/dxg")) {
    // Windows lends its drivers' libraries, which a container gets only from the second folder.
    const auto has_cuda = [](const path& folder) {
      return is_there(folder / "libcuda.so.1") || is_there(folder / "libcuda.so.1.1");
    };
    if (has_cuda(root / "usr/lib/wsl/lib") ||
        std::ranges::any_of(folder_entries(root / "usr/lib/wsl/drivers"), has_cuda)) {
      return present_gpu{gpu_maker::nvidia, gpu_obstacle::wsl};
    }
  }
  if (!sees_all_of_dev(root)) {
    return std::nullopt;
  }
  for (const path& card : folder_entries(root / "sys/bus/pci/devices")) {
    const std::string driver = kernel_driver_of(card);
    // PCI's class 3 is for displays and GPUs. These two drivers keep a card for a virtual machine.
    if (first_word(card / "vendor") == "0x10de" && first_word(card / "class").starts_with("0x03") &&
        driver != "vfio-pci" && driver != "pci-stub") {
      return present_gpu{gpu_maker::nvidia,
                         driver == "nvidia" ? gpu_obstacle::none : gpu_obstacle::no_kernel_driver};
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<present_gpu> present_gpus(const path& root) {
  std::vector<present_gpu> gpus;
  const auto add = [&](const std::optional<present_gpu>& gpu) {
    if (gpu) {
      gpus.push_back(*gpu);
    }
  };
  if (!hides_all("CUDA_VISIBLE_DEVICES")) {
    const std::vector<path> nodes = numbered_nodes(root / "dev", "nvidia");
    for (const path& node : nodes) {
      add(gpu_behind(gpu_maker::nvidia, node, root / "dev/nvidiactl"));
    }
    if (nodes.empty()) {
      add(nvidia_without_node(root));
    }
  }
  // A server's management chip has no render node, and a virtual display has another driver.
  for (const path& node : numbered_nodes(root / "dev/dri", "renderD")) {
    const std::string driver =
        kernel_driver_of(root / "sys/class/drm" / node.filename() / "device");
    if (driver == "amdgpu" && !hides_all("ROCR_VISIBLE_DEVICES")) {
      add(gpu_behind(gpu_maker::amd, node, root / "dev/kfd"));
    } else if (driver == "i915" || driver == "xe") {
      add(gpu_behind(gpu_maker::intel, node, node));
    }
  }
  return gpus;
}

}  // namespace copse::detail
