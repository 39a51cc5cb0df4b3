#include <copse/kernel.hpp>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "launch/built_program.hpp"
#include "memory/allocation.hpp"
#include "memory/region.hpp"
#include "runtime/event_state.hpp"
#include "runtime/events.hpp"

namespace copse {
namespace detail {
namespace {

/// NVIDIA's driver ignores a null SVM pointer, and keeps the argument's last value. A null `cl_mem`
/// gives the kernel the same.
bool passed_as_buffer(const argument& given) {
  return given.kind == argument::form::buffer ||
         (given.kind == argument::form::svm && given.data == nullptr);
}

void set_argument(const kernel_state& state, cl_kernel native, cl_uint position,
                  const argument& given, std::size_t group_items) {
  if (passed_as_buffer(given)) {
    return check(clSetKernelArg(native, position, sizeof(cl_mem), given.data), "clSetKernelArg");
  }
  if (given.kind == argument::form::svm) {
    return check(clSetKernelArgSVMPointer(native, position, given.data),
                 "clSetKernelArgSVMPointer");
  }
  if (given.kind != argument::form::value) {
    // OpenCL refuses local memory of no size.
    const std::size_t bytes = std::max<std::size_t>(local_bytes(given, group_items), 1);
    return check(clSetKernelArg(native, position, bytes, nullptr), "clSetKernelArg");
  }
  const cl_int status = clSetKernelArg(native, position, given.bytes, given.data);
  if (status == CL_INVALID_ARG_SIZE) {
    throw usage_error(
        fmt::format("{}: a value of {} bytes given, but {} has another size; lay both out alike",
                    describe_argument(state.expected, position), given.bytes,
                    state.expected.parameters[position].type));
  }
  check(status, "clSetKernelArg");
}

/// Points the arrays among the arguments to where they lie, after moving those into SVM whose
/// address the kernel could keep. A slice that starts inside its array has to be an address.
void place_arrays(std::span<argument> arguments, bool plain_will_do) {
  for (const argument& given : arguments) {
    if (given.kind == argument::form::array && (!plain_will_do || given.bytes != 0)) {
      given.memory.front()->move_to_svm();
    }
  }
  for (argument& given : arguments) {
    if (given.kind == argument::form::array) {
      point_to(given, given.memory.front()->storage(), given.bytes);
    }
  }
}

/// Tells the driver of the allocations that the kernel reaches only by following pointers.
void declare_memory(kernel_instance& state, std::span<const argument> arguments) {
  const auto leads_on = [](const argument& given) {
    return given.memory.size() > (given.data != nullptr ? 1 : 0);
  };
  const bool indirect = std::ranges::any_of(arguments, leads_on);
  // The list outlives the launch, so one that may name freed memory must be replaced.
  if (!indirect && !state.has_indirect_pointers) {
    return;
  }
  std::vector<void*> pointers;
  for (const argument& given : arguments) {
    if (given.kind == argument::form::svm && (leads_on(given) || !indirect)) {
      for (const auto& memory : given.memory) {
        pointers.push_back(memory->data());
      }
    }
  }
  const cl_int status = clSetKernelExecInfo(state.native(), CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                            pointers.size() * sizeof(void*), pointers.data());
  if (!pointers.empty()) {  // It is empty only for empty arenas, and older drivers refuse that.
    check(status, "clSetKernelExecInfo");
  }
  state.has_indirect_pointers = !pointers.empty();
}

std::vector<std::size_t> buffer_positions(std::span<const argument> arguments) {
  std::vector<std::size_t> positions;
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    if (passed_as_buffer(arguments[position])) {
      positions.push_back(position);
    }
  }
  return positions;
}

std::size_t bytes_in(std::span<const argument> arguments) {
  std::size_t bytes = 0;
  for (const argument& given : arguments) {
    bytes += given.storage ? given.storage->bytes : 0;
  }
  return bytes;
}

std::vector<cl_event> wait_list(const context& device, const std::vector<event>& earlier) {
  std::vector<cl_event> list;
  for (const event& one : earlier) {
    if (one.native() == nullptr) {
      continue;
    }
    if (internals::of(one)->last.getInfo<CL_EVENT_CONTEXT>()() == device.native()) {
      list.push_back(one.native());
    } else {
      one.wait();
    }
  }
  return list;
}

/// AMD's driver takes at most 2^32 - 1 work-items in a dimension. No query tells of such a limit,
/// so a lower one shows only in a refusal.
template <class Enqueue>
cl_int enqueue_folded(const work_size& size, Enqueue enqueue) {
  for (std::size_t most_items = std::numeric_limits<std::uint32_t>::max();;) {
    const work_size shape = folded(size, most_items);
    const cl_int status = enqueue(shape);
    most_items = shape.global[0] / 2;
    if (status != CL_INVALID_GLOBAL_WORK_SIZE || most_items < size.local[0]) {
      return status;
    }
  }
}

}  // namespace
}  // namespace detail

kernel::kernel(const program& source, std::string_view name)
    : kernel(source.device_, source.inner_->kernel_named(name), source.options_.plain_arguments) {
  detail::require_unforked();
}

event kernel::launch(const ndrange& range, std::span<detail::argument> arguments) const {
  using namespace detail;
  require_unforked();
  const launch_request& request = internals::of(range);
  // This may block, so it comes before the check of the guards.
  const std::vector<cl_event> earlier = wait_list(device_, request.after);
  check_arguments(device_, inner_->expected, arguments);
  const work_size size =
      choose_work_size(device_.device(), inner_->expected, inner_->limits, request, arguments);
  if (std::ranges::count(size.global, 0) != 0) {
    // A chain of events stays in order across a launch that has nothing to do.
    return earlier.empty() ? event() : marker(device_, earlier);
  }

  if (request.queue == nullptr) {
    state_of(device_).bound_backlog();
  }
  place_arrays(arguments, plain_arguments_);
  const std::lock_guard lock(inner_->mutex);
  kernel_instance& instance = inner_->instance_for(buffer_positions(arguments));
  const bool may_fold = inner_->foldable && request.round_up && request.global.dimensions < 3;
  // PoCL compiles the kernel then.
  const bool first_launch =
      !std::exchange(inner_->launched, true) && device_.device().kind == device_kind::cpu;
  const auto enqueue = [&](cl_command_queue queue, cl_event* done) {
    const auto enqueue_as = [&](const work_size& shape) {
      return clEnqueueNDRangeKernel(
          queue, instance.native(), shape.global[2] > 1 ? 3 : request.global.dimensions, nullptr,
          shape.global.data(), shape.local.data(), static_cast<cl_uint>(earlier.size()),
          earlier.empty() ? nullptr : earlier.data(), done);
    };
    return may_fold ? enqueue_folded(first_launch ? for_any_range(size) : size, enqueue_as)
                    : enqueue_as(size);
  };
  cl::Event done;
  for (cl_uint position = 0; position < arguments.size(); ++position) {
    set_argument(*inner_, instance.native(), position, arguments[position], size.group_items());
  }
  declare_memory(instance, arguments);
  if (request.queue != nullptr) {
    check(enqueue(request.queue, &done()), "clEnqueueNDRangeKernel");
  } else {
    done = state_of(device_).submit(
        "clEnqueueNDRangeKernel", enqueue,
        inner_->of_library && !first_launch ? bytes_in(arguments) : SIZE_MAX);
    // Without this, a driver may hold the kernel back until someone waits.
    check(clFlush(device_.native_queue()), "clFlush");
  }
  return make_event({internals::of(device_), done, done, {}, size.group_items()});
}

const std::string& kernel::name() const noexcept { return inner_->expected.name; }

std::size_t kernel::max_work_group_size() const noexcept {
  return inner_->limits.max_work_group_size;
}

std::size_t kernel::preferred_multiple() const noexcept {
  return inner_->limits.preferred_multiple;
}

std::size_t kernel::local_memory() const noexcept { return inner_->limits.local_memory; }

std::size_t kernel::private_memory() const noexcept { return inner_->limits.private_memory; }

cl_kernel kernel::native() const noexcept { return inner_->native(); }

}  // namespace copse
