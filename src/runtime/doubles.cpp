#include "runtime/doubles.hpp"

#include <fmt/core.h>

#include <copse/error.hpp>

#include "runtime/context_state.hpp"

namespace copse::detail {
namespace {

struct double_support {
  explicit double_support(const context_state& state) {
    check(clGetDeviceInfo(state.device().native, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof(abilities),
                          &abilities, nullptr),
          "clGetDeviceInfo");
  }

  cl_device_fp_config abilities = 0;
};

}  // namespace

bool has_doubles(const context& device) {
  return state_of(device).part<double_support>().abilities != 0;
}

void require_doubles(const context& device, std::string_view advice) {
  if (!has_doubles(device)) {
    throw no_device(
        fmt::format("this computes in float64, which {} lacks; {}, or use another device",
                    device.device().name, advice));
  }
}

}  // namespace copse::detail
