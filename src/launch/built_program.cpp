#include "launch/built_program.hpp"

#include <algorithm>
#include <optional>
#include <set>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "launch/disk_cache.hpp"
#include "runtime/context_state.hpp"
#include "runtime/discovery.hpp"
#include "runtime/driver_advice.hpp"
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

/// Builds programs for one context, each once.
class program_builder {
 public:
  explicit program_builder(const context_state& state)
      : state_(state),
        device_(state.device().native, true),
        language_(language_option(state.device().native)) {}

  std::shared_ptr<built_program> build(const expanded_source& source,
                                       const program_options& options) {
    const bool has_language = options.compiler_options.find("-cl-std=") != std::string::npos;
    const std::string flags =
        fmt::format("{} {}", has_language ? "" : language_, options.compiler_options);
    const device_info& info = state_.device();
    const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", info.platform, info.name,
                                        info.version, info.driver, flags, source.text);
    const bool on_disk = options.disk_cache && source.complete && disk_cache_enabled();

    const std::lock_guard lock(mutex_);
    if (const auto known = built_.find(key); source.complete && known != built_.end()) {
      return known->second;
    }
    std::shared_ptr<built_program> result = on_disk ? from_cache(key, flags) : nullptr;
    if (!result) {
      const auto [native, signatures] = compile_with_signatures(source, flags);
      result = std::make_shared<built_program>(native, device_(), signatures);
      if (on_disk) {
        store_binary(key, {binary_of(native), signatures});
      }
    }
    return built_[key] = result;
  }

 private:
  cl_int build_for_device(const cl::Program& native, const std::string& flags) const {
    return clBuildProgram(native(), 1, &device_(), flags.c_str(), nullptr, nullptr);
  }

  [[nodiscard]] cl::Program compile(const expanded_source& source, const std::string& flags) const {
    cl_int status = CL_SUCCESS;
    cl::Program native(state_.native(), source.text, false, &status);
    check(status, "clCreateProgramWithSource");
    status = build_for_device(native, flags);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
        status == CL_INVALID_BINARY) {
      throw build_error(
          fmt::format("the program does not build on {} with '{}': {}{}", state_.device().name,
                      flags, status_name(status), cache_advice(state_.device().platform)),
          with_origins(native.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_), source));
    }
    check(status, "clBuildProgram");
    return native;
  }

  [[nodiscard]] std::pair<cl::Program, std::vector<signature>> compile_with_signatures(
      expanded_source source, const std::string& flags) const {
    const std::string with_info = flags + " -cl-kernel-arg-info";
    try {
      const cl::Program native = compile(source, with_info);
      return {native, signatures_of(native)};
    } catch (const build_error& failure) {
      if (failure.log().find("ptxas") == std::string::npos) {
        throw;
      }
    }
    // NVIDIA's compiler fails on a kernel without parameters, if asked for argument info. So the
    // signatures come from a second build, in which those kernels have one.
    const cl::Program native = compile(source, flags);
    std::set<std::string> bare;
    for (const cl::Kernel& kernel : kernels_of(native)) {
      if (kernel.getInfo<CL_KERNEL_NUM_ARGS>() == 0) {
        const std::string& name = *bare.insert(kernel.getInfo<CL_KERNEL_FUNCTION_NAME>()).first;
        source.text.insert(0, fmt::format("#define {0}(none) {0}(int copse_unused)\n", name));
      }
    }
    std::vector<signature> signatures = signatures_of(compile(source, with_info));
    for (signature& kernel : signatures) {
      if (bare.contains(kernel.name)) {
        kernel.parameters.clear();
      }
    }
    return {native, signatures};
  }

  [[nodiscard]] std::shared_ptr<built_program> from_cache(const std::string& key,
                                                          const std::string& flags) const {
    const std::optional<cached_binary> entry = load_binary(key);
    if (!entry || entry->binary.empty()) {
      return nullptr;
    }
    const std::size_t size = entry->binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(entry->binary.data());
    const cl::Program native(clCreateProgramWithBinary(state_.native()(), 1, &device_(), &size,
                                                       &bytes, nullptr, nullptr));
    if (native() == nullptr || build_for_device(native, flags) != CL_SUCCESS) {
      return nullptr;
    }
    return std::make_shared<built_program>(native, device_(), entry->signatures);
  }

  static std::vector<cl::Kernel> kernels_of(cl::Program native) {
    std::vector<cl::Kernel> kernels;
    if (native.getInfo<CL_PROGRAM_NUM_KERNELS>() != 0) {
      check(native.createKernels(&kernels), "clCreateKernelsInProgram");
    }
    return kernels;
  }

  static std::vector<signature> signatures_of(const cl::Program& native) {
    const std::vector<cl::Kernel> kernels = kernels_of(native);
    std::vector<signature> signatures;
    signatures.reserve(kernels.size());
    for (const cl::Kernel& kernel : kernels) {
      signatures.push_back(read_signature(kernel()));
    }
    return signatures;
  }

  /// A wrapped context may have other devices, for which the program has no binary.
  static std::string binary_of(const cl::Program& native) {
    for (const auto& binary : native.getInfo<CL_PROGRAM_BINARIES>()) {
      if (!binary.empty()) {
        return {binary.begin(), binary.end()};
      }
    }
    return {};
  }

  const context_state& state_;
  cl::Device device_;
  std::string language_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<built_program>> built_;
};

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

std::shared_ptr<built_program> build_program(const context& device, const expanded_source& source,
                                             const program_options& options) {
  return state_of(device).part<program_builder>().build(source, options);
}

}  // namespace copse::detail
