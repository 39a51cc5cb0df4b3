#include "launch/built_program.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "runtime/status.hpp"
#include "runtime/vendor.hpp"

namespace copse::detail {
namespace {

kernel_limits read_limits(const cl::Kernel& kernel, const cl::Device& device) {
  const auto ask = [&](cl_kernel_work_group_info what, auto& answer) {
    check(clGetKernelWorkGroupInfo(kernel(), device(), what, sizeof(answer), &answer, nullptr),
          "clGetKernelWorkGroupInfo");
  };
  kernel_limits limits;
  ask(CL_KERNEL_WORK_GROUP_SIZE, limits.max_work_group_size);
  ask(CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, limits.preferred_multiple);
  ask(CL_KERNEL_LOCAL_MEM_SIZE, limits.local_memory);
  ask(CL_KERNEL_PRIVATE_MEM_SIZE, limits.private_memory);
  ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, limits.required);
  limits.preferred_multiple = std::max<std::size_t>(limits.preferred_multiple, 1);
  // NVIDIA's driver reports 256 for every kernel, but compiles for the size that one requires.
  const std::size_t required = limits.required[0] * limits.required[1] * limits.required[2];
  if (made_by_nvidia(device()) && required <= device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>()) {
    limits.max_work_group_size = std::max(limits.max_work_group_size, required);
  }
  return limits;
}

}  // namespace

kernel_instance& kernel_state::instance_for(const std::vector<std::size_t>& buffer_positions) {
  kernel_instance& instance = instances[buffer_positions];
  if (instance.native() == nullptr) {
    cl_int status = CL_SUCCESS;
    instance.native = cl::Kernel(program, expected.name.c_str(), &status);
    check(status, "clCreateKernel");
  }
  return instance;
}

built_program::built_program(cl::Program native, cl_device_id device,
                             const std::vector<signature>& signatures)
    : native_(std::move(native)) {
  for (const signature& expected : signatures) {
    auto state = std::make_shared<kernel_state>();
    state->program = native_;
    state->expected = expected;
    state->native = state->instance_for({}).native;
    state->limits = read_limits(state->native, cl::Device(device, true));
    kernels_.emplace(expected.name, std::move(state));
  }
}

std::vector<std::string> built_program::kernel_names() const {
  std::vector<std::string> names;
  names.reserve(kernels_.size());
  for (const auto& entry : kernels_) {
    names.push_back(entry.first);
  }
  return names;
}

std::shared_ptr<kernel_state> built_program::kernel_named(std::string_view name) const {
  if (const auto found = kernels_.find(name); found != kernels_.end()) {
    return found->second;
  }
  std::string names;
  for (const std::string& known : kernel_names()) {
    names += fmt::format("{}'{}'", names.empty() ? "" : ", ", known);
  }
  throw usage_error(fmt::format("the program has no kernel '{}'; it has {}", name,
                                names.empty() ? "none at all" : names));
}

}  // namespace copse::detail
