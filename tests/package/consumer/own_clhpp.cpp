// Uses CLHPP with settings that are all unlike those of the copy inside the library.

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_ENABLE_SIZE_T_COMPATIBILITY
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <cstdint>
#include <cstdio>
#include <vector>

#include <copse/copse.hpp>

namespace {

template <class Error, class Action>
bool throws(Action action) {
  try {
    action();
  } catch (const Error&) {
    return true;
  }
  return false;
}

}  // namespace

int main() try {
  const cl::Device chosen(copse::select_device().native, true);
  const cl::Context own(chosen);
  const cl::CommandQueue queue(own, chosen);

  const copse::context device(own(), queue());
  const copse::bst<std::int64_t> tree(device, {30, 10, 20});
  const bool found = tree.find({20, 25}) == std::vector<copse::row>{2, copse::npos};

  // If the linker had merged the two copies, one side would report failure in the other's way.
  const bool ours = throws<cl::BuildError>([&] { cl::Program(own, "not OpenCL", true); });
  const bool theirs = throws<copse::build_error>([&] { copse::program(device, "not OpenCL"); });
  return found && ours && theirs ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
