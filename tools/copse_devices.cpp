// Lists the OpenCL devices, and what Copse can do with each.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <copse/detail/first_run.hpp>
#include <copse/device.hpp>
#include <copse/error.hpp>

#include "cli/command_line.hpp"

namespace {

std::string_view kind_of(const copse::device_info& device) {
  if (device.kind == copse::device_kind::other) {
    return "other";
  }
  return device.kind == copse::device_kind::gpu ? "gpu" : "cpu";
}

std::string_view svm_level(const copse::device_info& device) {
  if (device.fine_grained_svm) {
    return device.svm_atomics ? "fine+atomics" : "fine";
  }
  return device.coarse_grained_svm ? "coarse" : "none";
}

std::string binary_size(std::uint64_t bytes) {
  if (bytes >= 1U << 30U) {
    return fmt::format("{:.1f} GiB", static_cast<double>(bytes) / (1U << 30U));
  }
  return bytes >= 1U << 20U ? fmt::format("{} MiB", bytes >> 20U)
                            : fmt::format("{} KiB", bytes >> 10U);
}

int list_devices(cli::command_line& line) {
  bool warm = false;
  line.flag("--warm", warm, "then compile the kernels that later runs will need on that device");
  line.parse();

  // The table matters most when no device can be chosen, so that error waits for it.
  std::optional<std::size_t> chosen;
  std::string why_none;
  try {
    chosen = copse::select_device(line.device_selector()).number;
  } catch (const copse::no_device& fault) {
    why_none = fault.what();
  }

  constexpr std::string_view layout =
      "{:1} {:>2}  {:5}  {:12}  {:>9}  {:>9}  {:>9}  {:>5}  {:>10}  {:16}  {}\n";
  const std::vector<copse::device_info> devices = copse::devices();
  if (!devices.empty()) {
    fmt::print(layout, "", "#", "kind", "SVM", "memory", "largest", "local", "units", "work-group",
               "work-items", "name");
  }
  for (const copse::device_info& device : devices) {
    const auto [x, y, z] = device.max_work_item_sizes;
    fmt::print(layout, device.number == chosen ? "*" : "", device.number, kind_of(device),
               svm_level(device), binary_size(device.memory), binary_size(device.max_allocation),
               binary_size(device.local_memory), device.compute_units, device.max_work_group_size,
               fmt::format("{}x{}x{}", x, y, z), device.name);
    fmt::print("      {}; {}; driver {}\n", device.platform, device.version, device.driver);
    if (!device.why_unusable.empty()) {
      fmt::print("      unusable: {}\n", device.why_unusable);
    }
  }
  if (!chosen) {
    throw copse::no_device(why_none);
  }
  fmt::print("* {}\n", line.given("--device") ? "the device that --device picks" : "the default");
  line.warn_of_fallback();
  if (warm) {
    copse::detail::warm_caches(devices.at(*chosen));
    fmt::print("The kernels are compiled.\n");
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Lists the OpenCL devices, and marks the one that Copse picks.",
                  list_devices);
}
