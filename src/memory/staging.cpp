#include "memory/staging.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <deque>
#include <numeric>
#include <vector>

#include "memory/host_scratch.hpp"
#include "memory/lane.hpp"
#include "memory/pipeline.hpp"
#include "memory/pool.hpp"
#include "runtime/context_state.hpp"
#include "runtime/events.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

struct host_batch {
  const context& device;
  std::span<const host_input> inputs;
  host_output_column output;
  std::size_t count;
  const std::function<event(const staged_piece&)>& launch;
  delivery form = output.form;
  mutable std::size_t work_group_size = 0;

  [[nodiscard]] bool converts() const { return form == delivery::widened; }
  [[nodiscard]] std::size_t widest_element() const {
    std::size_t widest = output.element_bytes;
    for (const host_input& input : inputs) {
      widest = std::max(widest, input.element_bytes);
    }
    return widest;
  }
  [[nodiscard]] const std::byte* input_at(std::size_t column, std::size_t first) const {
    return static_cast<const std::byte*>(inputs[column].data) +
           first * inputs[column].element_bytes;
  }
  [[nodiscard]] std::byte* output_at(std::size_t first) const {
    return static_cast<std::byte*>(output.data) +
           delivered_bytes(first * output.element_bytes, form);
  }
};

/// Kernels load an element in the widest pieces that divide it, whatever its alignment in C++; and
/// a guard's memory is mapped, so they may not use it.
bool usable_in_place(const context& device, const void* data, std::size_t element_bytes) {
  return reinterpret_cast<std::uintptr_t>(data) % std::gcd(element_bytes, sizeof(cl_uint4)) == 0 &&
         !pool_of(device).holds(data);
}

/// The region's end waits for the device, so that no kernel outlives the memory.
region wrap_host_memory(const context& device, const void* data, std::size_t bytes, access mode) {
  state_of(device).await_long_work();
  // Some drivers can wrap pages that are read-only only if told that the host will not write.
  const cl_mem_flags flags =
      mode == access::read ? CL_MEM_READ_ONLY | CL_MEM_HOST_READ_ONLY : CL_MEM_WRITE_ONLY;
  cl_int status = CL_SUCCESS;
  const cl::Buffer wrapped(state_of(device).native(), flags | CL_MEM_USE_HOST_PTR, bytes,
                           const_cast<void*>(data), &status);
  check(status, "clCreateBuffer");
  return {device, shared_block(new block{block::kind::buffer, bytes, wrapped()},
                               [device, wrapped](const block* ended) {
                                 clFinish(device.native_queue());
                                 delete ended;
                               })};
}

/// Where host and device share memory, kernels work on the batch itself.
void run_in_place(const host_batch& batch) {
  const std::size_t piece =
      std::min<std::size_t>(batch.device.device().max_allocation / 2 / batch.widest_element(),
                            rows_between_checks(batch.device));
  for (std::size_t first = 0; first < batch.count; first += piece) {
    allow_interruption();
    const std::size_t count = std::min(piece, batch.count - first);
    const std::array input{wrap_host_memory(batch.device, batch.input_at(0, first),
                                            count * batch.inputs[0].element_bytes, access::read)};
    const std::size_t bytes = count * batch.output.element_bytes;
    const region output =
        batch.form == delivery::widened
            ? region::scratch(batch.device, bytes, 1)
            : wrap_host_memory(batch.device, batch.output_at(first), bytes, access::write);
    batch.work_group_size = batch.launch({input, output, count, nullptr}).work_group_size();
    // Reading a buffer into its own host memory copies only if the driver made a copy.
    output.download(batch.output_at(first), bytes, batch.form);
  }
}

/// A piece on its way through a lane: to the device, through the kernel, and back.
class batch_flight {
 public:
  batch_flight(const host_batch& batch, std::size_t piece)
      : batch_(batch), lane_(batch.device), output_(batch.device) {
    for (const host_input& input : batch.inputs) {
      inputs_.push_back(add_column(piece * input.element_bytes));
    }
    output_ = add_column(piece * batch.output.element_bytes);
  }
  batch_flight(const batch_flight&) = delete;
  batch_flight& operator=(const batch_flight&) = delete;
  ~batch_flight() {
    if (!copies_.empty()) {
      lane_->queue().finish();
    }
  }

  void load(copy_crew& crew, std::size_t first, std::size_t count) {
    for (std::size_t column = 0; column < inputs_.size(); ++column) {
      crew.stage(pinned_[column].data(), batch_.input_at(column, first),
                 count * batch_.inputs[column].element_bytes);
    }
  }

  void send(std::size_t /*first*/, std::size_t count) {
    const cl::CommandQueue& queue = lane_->queue();
    for (std::size_t column = 0; column < inputs_.size(); ++column) {
      const std::size_t bytes = count * batch_.inputs[column].element_bytes;
      check(queue.enqueueWriteBuffer(lane_->column(column, bytes), CL_FALSE, 0, bytes,
                                     pinned_[column].data(), nullptr, &copies_.emplace_back()),
            "clEnqueueWriteBuffer");
    }
    kernel_ = batch_.launch({inputs_, output_, count, queue()});
    batch_.work_group_size = kernel_.work_group_size();
    const std::size_t bytes = count * batch_.output.element_bytes;
    check(queue.enqueueReadBuffer(lane_->column(inputs_.size(), bytes), CL_FALSE, 0, bytes,
                                  pinned_.back().data(), nullptr, &copies_.emplace_back()),
          "clEnqueueReadBuffer");
    check(queue.flush(), "clFlush");
  }

  void unload(copy_crew& crew, std::size_t first, std::size_t count) {
    context_state& state = state_of(batch_.device);
    state.await(copies_.back(), "clEnqueueReadBuffer");
    for (std::size_t column = 0; column < inputs_.size(); ++column) {
      state.await(copies_[column], "clEnqueueWriteBuffer");
    }
    copies_.clear();
    kernel_.wait();
    crew.unstage(batch_.output_at(first), pinned_.back().data(),
                 count * batch_.output.element_bytes, batch_.form);
  }

 private:
  region add_column(std::size_t bytes) {
    cl::Buffer memory = lane_->column(pinned_.size(), bytes);
    pinned_.emplace_back(batch_.device, bytes, true);
    return region::adopt(batch_.device, std::exchange(memory(), nullptr));
  }

  const host_batch& batch_;
  lane_loan lane_;
  /// For the inputs, and then the output.
  std::deque<host_scratch> pinned_;
  std::vector<region> inputs_;
  region output_;
  std::vector<cl::Event> copies_;
  event kernel_;
};

}  // namespace

region reach_column(const context& device, raw_column source, std::size_t element_bytes) {
  if (source.device != nullptr || source.size == 0 || !tuning_of(device).search_host_memory ||
      !usable_in_place(device, source.host, element_bytes)) {
    return region::of(device, source, element_bytes);
  }
  return wrap_host_memory(device, source.host, allocation_bytes(device, source.size, element_bytes),
                          access::read);
}

event stream_batch(const context& device, std::span<const host_input> inputs,
                   host_output_column output, std::size_t count,
                   const std::function<event(const staged_piece&)>& launch) {
  if (count == 0) {
    return {};
  }
  const auto start = std::chrono::steady_clock::now();
  const host_batch batch{device, inputs, output, count, launch};
  // Two inputs are often the same memory, and one kernel may not get two buffers over it.
  const bool in_place = tuning_of(device).search_host_memory && inputs.size() == 1 &&
                        usable_in_place(device, inputs[0].data, inputs[0].element_bytes) &&
                        usable_in_place(device, output.data, output.element_bytes);
  if (in_place) {
    run_in_place(batch);
  } else {
    device.wait();  // Lanes have queues of their own, which the context's does not order.
    run_pipeline<batch_flight>(device, batch, count, batch.widest_element());
  }
  return finished_event(std::chrono::steady_clock::now() - start, batch.work_group_size);
}

}  // namespace copse::detail
