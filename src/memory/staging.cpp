#include "memory/staging.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstring>

#include <numeric>
#include <optional>
#include <thread>
#include <vector>

#include "memory/lane.hpp"
#include "memory/pool.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"
#include "runtime/events.hpp"
#include "runtime/tuning.hpp"
#include "runtime/worker_pool.hpp"

namespace copse::detail {
namespace {

// One thread copies about 5 GB/s to and from pinned memory; this many fill a PCIe 5 link.
constexpr std::size_t max_staging_threads = 16;
// The driver's work for one piece takes about as long as copying this much.
constexpr std::size_t min_piece_bytes = std::size_t{256} << 10;
// A batch of n^2 times this size is quickest on n threads.
constexpr std::size_t bytes_per_thread = std::size_t{1} << 20;

struct host_batch {
  const context& device;
  std::span<const host_input> inputs;
  host_output_column output;
  std::size_t count;
  const std::function<event(const staged_piece&)>& launch;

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
    return static_cast<std::byte*>(output.data) + first * output.element_bytes;
  }
};

/// Kernels load an element in the widest pieces that divide it, whatever its alignment in C++; and
/// a guard's memory is mapped, so they may not use it.
bool usable_in_place(const context& device, const void* data, std::size_t element_bytes) {
  return reinterpret_cast<std::uintptr_t>(data) % std::gcd(element_bytes, sizeof(cl_uint4)) == 0 &&
         !pool_of(device).holds(data);
}

region wrap_host_memory(const context& device, const void* data, std::size_t bytes,
                        cl_mem_flags flags) {
  cl_int status = CL_SUCCESS;
  cl_mem wrapped = clCreateBuffer(device.native(), flags | CL_MEM_USE_HOST_PTR, bytes,
                                  const_cast<void*>(data), &status);
  check(status, "clCreateBuffer");
  return {device, {wrapped, clReleaseMemObject}};
}

/// Where host and device share memory, kernels work on the batch itself.
std::size_t run_in_place(const host_batch& batch) {
  const std::size_t piece = batch.device.device().max_allocation / 2 / batch.widest_element();
  std::size_t work_group_size = 0;
  for (std::size_t first = 0; first < batch.count; first += piece) {
    const std::size_t count = std::min(piece, batch.count - first);
    std::vector<region> inputs;
    for (std::size_t column = 0; column < batch.inputs.size(); ++column) {
      inputs.push_back(wrap_host_memory(batch.device, batch.input_at(column, first),
                                        count * batch.inputs[column].element_bytes,
                                        CL_MEM_READ_ONLY));
    }
    const std::size_t bytes = count * batch.output.element_bytes;
    const region output =
        wrap_host_memory(batch.device, batch.output_at(first), bytes, CL_MEM_WRITE_ONLY);
    try {
      work_group_size = batch.launch({inputs, output, count, nullptr}).work_group_size();
      // Reading a buffer into its own host memory copies only if the driver made a copy.
      output.download(batch.output_at(first), bytes);
    } catch (...) {
      clFinish(batch.device.native_queue());
      throw;
    }
  }
  return work_group_size;
}

/// Moves pieces through two lanes, so that one is copied by the host while the other is in flight.
class staging_worker {
 public:
  staging_worker(const host_batch& batch, std::size_t piece) : batch_(batch), piece_(piece) {}

  std::size_t run(std::atomic<std::size_t>& next) {
    std::size_t turn = 0;
    try {
      for (std::size_t first = 0; (first = next.fetch_add(piece_)) < batch_.count; turn ^= 1) {
        collect(flights_[turn]);
        send(flights_[turn], first);
      }
      collect(flights_[turn]);
      collect(flights_[turn ^ 1]);
    } catch (...) {
      next = batch_.count;
      throw;
    }
    return work_group_size_;
  }

 private:
  struct flight {
    std::optional<lane_loan> loan;
    event kernel;
    std::size_t first = 0;
    std::size_t count = 0;
  };

  void send(flight& slot, std::size_t first) {
    if (!slot.loan) {
      slot.loan.emplace(batch_.device);
    }
    lane& path = slot.loan->get();
    slot.first = first;
    slot.count = std::min(piece_, batch_.count - first);
    const region output = path.output(batch_.device, piece_ * batch_.output.element_bytes);
    std::vector<region> inputs;
    for (std::size_t column = 0; column < batch_.inputs.size(); ++column) {
      const std::size_t width = batch_.inputs[column].element_bytes;
      inputs.push_back(path.send(batch_.device, column, piece_ * width,
                                 {batch_.input_at(column, first), slot.count * width}));
    }
    slot.kernel = batch_.launch({inputs, output, slot.count, path.queue()});
    work_group_size_ = slot.kernel.work_group_size();
    path.request_output(slot.count * batch_.output.element_bytes);
  }

  void collect(flight& slot) {
    if (slot.count != 0) {
      const std::byte* answers = slot.loan->get().await_output();
      slot.kernel.wait();
      std::memcpy(batch_.output_at(slot.first), answers, slot.count * batch_.output.element_bytes);
      slot.count = 0;
    }
  }

  const host_batch& batch_;
  std::size_t piece_;
  std::array<flight, 2> flights_;
  std::size_t work_group_size_ = 0;
};

std::size_t run_staged(const host_batch& batch) {
  batch.device.wait();  // Lanes have queues of their own, which the context's does not order.
  const std::size_t width = batch.widest_element();
  // Asked once, since it is a system call.
  static const std::size_t cores =
      std::clamp<std::size_t>(std::thread::hardware_concurrency(), 1, max_staging_threads);
  // Lanes hold their memory for good, so they take only a small share of the device's.
  const std::size_t most_bytes =
      std::min(tuning_of(batch.device).staging_bytes, batch.device.device().memory / (64 * cores));
  // Each thread shortens the copying but adds calls to the driver, which serves one at a time.
  const std::size_t bytes = batch.count * width;
  const auto threads = std::clamp<std::size_t>(
      static_cast<std::size_t>(
          std::lround(std::sqrt(divide_up(bytes, std::min(bytes_per_thread, most_bytes))))),
      1, cores);
  const std::size_t piece_bytes =
      std::min(std::max(divide_up(bytes, 2 * threads), min_piece_bytes), most_bytes);
  const std::size_t piece = std::min(divide_up(piece_bytes, width), batch.count);

  std::atomic<std::size_t> next = 0;
  std::atomic<std::size_t> work_group_size = 0;

  state_of(batch.device).part<worker_pool>().run(threads - 1, [&] {
    if (const std::size_t used = staging_worker(batch, piece).run(next)) {
      work_group_size = used;
    }
  });
  return work_group_size;
}

}  // namespace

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
  const std::size_t work_group_size = in_place ? run_in_place(batch) : run_staged(batch);
  return finished_event(std::chrono::steady_clock::now() - start, work_group_size);
}

}  // namespace copse::detail
