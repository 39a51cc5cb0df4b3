#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string>
#include <tuple>

#include <fmt/core.h>

#include <copse/device.hpp>
#include <copse/error.hpp>

#include "runtime/discovery.hpp"
#include "runtime/driver_advice.hpp"

namespace copse {
namespace {

std::string advice_for(const std::vector<device_info>& all) {
  return detail::driver_advice(detail::survey_drivers(all));
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), [](unsigned char c) { return std::tolower(c); });
  return result;
}

bool selects(const std::string& selector, const device_info& device) {
  if (selector == "gpu" || selector == "cpu") {
    return device.kind == (selector == "gpu" ? device_kind::gpu : device_kind::cpu);
  }
  if (!selector.empty() && selector.find_first_not_of("0123456789") == std::string::npos) {
    return selector == std::to_string(device.number);
  }
  return lower_case(device.name).find(selector) != std::string::npos;
}

auto merit(const device_info& device) {
  const bool gpu = device.kind == device_kind::gpu;
  return std::tuple(gpu, gpu && !device.shares_host_memory, device.compute_units);
}

std::string listing(const std::vector<device_info>& all) {
  std::string text;
  for (const device_info& device : all) {
    text += fmt::format("\n  {}: {}", device.number, device.name);
    if (!device.why_unusable.empty()) {
      text += fmt::format(" (unusable: {})", device.why_unusable);
    }
  }
  return text;
}

}  // namespace

device_info select_device(std::string_view selector) {
  const char* variable = selector.empty() ? std::getenv("COPSE_DEVICE") : nullptr;
  if (variable != nullptr) {
    selector = variable;
  }
  const std::vector<device_info> all = devices();
  if (all.empty()) {
    throw no_device("no OpenCL device was found." + advice_for(all));
  }

  const std::string wanted = lower_case(selector);
  const device_info* best = nullptr;
  for (const device_info& device : all) {
    if (device.why_unusable.empty() && selects(wanted, device) &&
        (best == nullptr || merit(device) > merit(*best))) {
      best = &device;
    }
  }
  if (best != nullptr) {
    return *best;
  }
  const std::string problem =
      selector.empty() ? "no OpenCL device with shared virtual memory (SVM) is usable"
                       : fmt::format(
                             "no usable device matches {}'{}' (give gpu, cpu, a number or "
                             "part of a name)",
                             variable != nullptr ? "COPSE_DEVICE=" : "", selector);
  throw no_device(fmt::format("{}. The devices are:{}{}", problem, listing(all), advice_for(all)));
}

std::string fallback_warning(std::string_view selector) {
  const char* variable = std::getenv("COPSE_DEVICE");
  if (!selector.empty() || (variable != nullptr && *variable != '\0')) {
    return {};
  }
  const device_info chosen = select_device();
  const std::string causes =
      chosen.kind != device_kind::cpu ? "" : detail::gpu_advice(detail::survey_drivers(devices()));
  return causes.empty()
             ? ""
             : fmt::format(
                   "Copse runs on the CPU, since it cannot use this machine's GPU.{}\nTo "
                   "choose the CPU, and end this warning, set COPSE_DEVICE=cpu",
                   causes);
}

}  // namespace copse
