#include "memory/device_copy.hpp"

#include <algorithm>
#include <array>
#include <mutex>

#include "library_sources.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"
#include "runtime/signal_shelter.hpp"

namespace copse::detail {
namespace {

// So that no driver's count of work-items can overflow.
constexpr std::size_t most_units = std::size_t{1} << 30;
// Drivers limit each dimension of a launch, so a long one is laid out in rows.
constexpr std::size_t most_units_in_row = std::size_t{1} << 16;

/// OpenCL has no command that copies between a plain buffer and SVM, so a kernel does.
class mixed_copier {
 public:
  explicit mixed_copier(context_state& state) : state_(state) {}

  void copy(block_place from, block_place to, std::size_t bytes) {
    const std::size_t all = from.offset | to.offset | bytes;
    const cl_uint unit = all % 16 == 0 ? 16 : all % 4 == 0 ? 4 : 1;
    const std::size_t items = std::min<std::size_t>(256, state_.device().max_work_group_size);
    const std::lock_guard lock(mutex_);
    cl::Kernel& kernel = kernel_for(from.memory.plain());
    for (std::size_t done = 0; done < bytes; done += most_units * unit) {
      const cl_ulong units = std::min((bytes - done) / unit, most_units);
      set_place(kernel, 0, {from.memory, from.offset + done});
      set_place(kernel, 2, {to.memory, to.offset + done});
      check(kernel.setArg(4, units), "clSetKernelArg");
      check(kernel.setArg(5, unit), "clSetKernelArg");
      const std::size_t rows = divide_up(units, most_units_in_row);
      const std::array<std::size_t, 2> range{round_up(divide_up(units, rows), items), rows};
      const std::array<std::size_t, 2> group{items, 1};
      state_.submit(
          "clEnqueueNDRangeKernel",
          [&](cl_command_queue queue, cl_event* copied) {
            return clEnqueueNDRangeKernel(queue, kernel(), 2, nullptr, range.data(), group.data(),
                                          0, nullptr, copied);
          },
          units * unit);
    }
  }

 private:
  static void set_place(cl::Kernel& kernel, cl_uint position, block_place place) {
    cl_mem buffer = place.memory.buffer();
    check(place.memory.plain() ? clSetKernelArg(kernel(), position, sizeof(cl_mem), &buffer)
                               : clSetKernelArgSVMPointer(kernel(), position, place.memory.handle),
          "clSetKernelArg");
    check(kernel.setArg(position + 1, cl_ulong{place.offset}), "clSetKernelArg");
  }

  cl::Kernel& kernel_for(bool from_plain) {
    cl_int status = CL_SUCCESS;
    if (program_() == nullptr) {
      const std::vector<source_file> all = library_sources();
      const cl::Program built(state_.native(),
                              std::ranges::find(all, "memory/copy.cl", &source_file::name)->text,
                              false, &status);
      check(status, "clCreateProgramWithSource");
      const signal_shelter shelter;
      check(clBuildProgram(built(), 1, &state_.device().native, "-cl-kernel-arg-info", nullptr,
                           nullptr),
            "clBuildProgram");
      program_ = built;
    }
    cl::Kernel& kernel = kernels_.at(from_plain ? 1 : 0);
    if (kernel() == nullptr) {
      kernel = cl::Kernel(program_, "copy_units", &status);
      check(status, "clCreateKernel");
    }
    return kernel;
  }

  context_state& state_;
  std::mutex mutex_;
  cl::Program program_;
  /// One for each direction: NVIDIA's driver refuses a `cl_mem` for an argument that was once SVM.
  std::array<cl::Kernel, 2> kernels_;
};

}  // namespace

void copy_on_device(const context& device, block_place from, block_place to, std::size_t bytes) {
  context_state& state = state_of(device);
  if (bytes == 0) {
    return;
  }
  if (from.memory.plain() != to.memory.plain()) {
    state.part<mixed_copier>().copy(from, to, bytes);
  } else if (from.memory.plain()) {
    state.submit(
        "clEnqueueCopyBuffer",
        [&](cl_command_queue queue, cl_event* done) {
          return clEnqueueCopyBuffer(queue, from.memory.buffer(), to.memory.buffer(), from.offset,
                                     to.offset, bytes, 0, nullptr, done);
        },
        bytes);
  } else {
    state.submit(
        "clEnqueueSVMMemcpy",
        [&](cl_command_queue queue, cl_event* done) {
          return clEnqueueSVMMemcpy(queue, CL_FALSE, to.memory.address() + to.offset,
                                    from.memory.address() + from.offset, bytes, 0, nullptr, done);
        },
        bytes);
  }
}

}  // namespace copse::detail
