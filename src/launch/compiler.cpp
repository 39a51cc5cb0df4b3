#include "launch/compiler.hpp"

#include <optional>
#include <set>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "launch/disk_cache.hpp"
#include "runtime/discovery.hpp"
#include "runtime/driver_advice.hpp"
#include "runtime/signal_shelter.hpp"

namespace copse::detail {
namespace {

std::vector<cl::Kernel> kernels_of(cl::Program native) {
  std::vector<cl::Kernel> kernels;
  if (native.getInfo<CL_PROGRAM_NUM_KERNELS>() != 0) {
    check(native.createKernels(&kernels), "clCreateKernelsInProgram");
  }
  return kernels;
}

std::vector<signature> signatures_of(const cl::Program& native) {
  const std::vector<cl::Kernel> kernels = kernels_of(native);
  std::vector<signature> signatures;
  signatures.reserve(kernels.size());
  for (const cl::Kernel& kernel : kernels) {
    signatures.push_back(read_signature(kernel()));
  }
  return signatures;
}

/// A wrapped context may have other devices, for which the program has no binary.
std::string binary_of(const cl::Program& native) {
  for (const auto& binary : native.getInfo<CL_PROGRAM_BINARIES>()) {
    if (!binary.empty()) {
      return {binary.begin(), binary.end()};
    }
  }
  return {};
}

}  // namespace

compilation::compilation(const context_state& state, expanded_source source,
                         const program_options& options)
    : info_(state.device()),
      context_(state.native()),
      source_(std::move(source)),
      flags_(fmt::format("{} {}",
                         options.compiler_options.find("-cl-std=") != std::string::npos
                             ? ""
                             : language_option(info_.native),
                         options.compiler_options)),
      key_(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", info_.platform, info_.name, info_.version,
                       info_.driver, flags_, source_.text)),
      on_disk_(options.disk_cache && source_.complete && disk_cache_enabled()) {}

std::shared_ptr<built_program> compilation::operator()() const {
  const signal_shelter shelter;
  if (auto cached = on_disk_ ? from_cache() : nullptr) {
    return cached;
  }
  const auto [native, signatures] = compile_with_signatures();
  auto built = std::make_shared<built_program>(native, info_.native, signatures);
  if (on_disk_) {
    store_binary(key_, {binary_of(native), signatures});
  }
  return built;
}

cl_int compilation::build_for_device(const cl::Program& native, const std::string& flags) const {
  return clBuildProgram(native(), 1, &info_.native, flags.c_str(), nullptr, nullptr);
}

cl::Program compilation::compile(const expanded_source& source, const std::string& flags) const {
  cl_int status = CL_SUCCESS;
  cl::Program native(context_, source.text, false, &status);
  check(status, "clCreateProgramWithSource");
  status = build_for_device(native, flags);
  if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS ||
      status == CL_INVALID_BINARY) {
    throw build_error(
        fmt::format("the program does not build on {} with '{}': {}{}", info_.name, flags,
                    status_name(status), cache_advice(info_.platform)),
        with_origins(native.getBuildInfo<CL_PROGRAM_BUILD_LOG>(cl::Device(info_.native, true)),
                     source));
  }
  check(status, "clBuildProgram");
  return native;
}

compilation::signed_program compilation::compile_with_signatures() const {
  expanded_source source = source_;
  const std::string with_info = flags_ + " -cl-kernel-arg-info";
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
  const cl::Program native = compile(source, flags_);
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

std::shared_ptr<built_program> compilation::from_cache() const {
  const std::optional<cached_binary> entry = load_binary(key_);
  if (!entry || entry->binary.empty()) {
    return nullptr;
  }
  const std::size_t size = entry->binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(entry->binary.data());
  const cl::Program native(
      clCreateProgramWithBinary(context_(), 1, &info_.native, &size, &bytes, nullptr, nullptr));
  if (native() == nullptr || build_for_device(native, flags_) != CL_SUCCESS) {
    return nullptr;
  }
  return std::make_shared<built_program>(native, info_.native, entry->signatures);
}

}  // namespace copse::detail
