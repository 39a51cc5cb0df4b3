#include "memory/host_copy.hpp"

#include <algorithm>
#include <utility>

#include "memory/host_scratch.hpp"
#include "memory/pipeline.hpp"
#include "runtime/context_state.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

enum class copy_direction { to_device, to_host };

struct host_copy {
  const context& device;
  copy_direction way;
  block_place place;
  std::byte* host;
  delivery form = delivery::as_they_are;
  /// In place of `host`.
  const byte_source* maker = nullptr;
  const byte_sink* user = nullptr;

  [[nodiscard]] bool converts() const {
    return form == delivery::widened || maker != nullptr || user != nullptr;
  }
  [[nodiscard]] const char* call() const {
    return !place.memory.plain()            ? "clEnqueueSVMMemcpy"
           : way == copy_direction::to_host ? "clEnqueueReadBuffer"
                                            : "clEnqueueWriteBuffer";
  }

  /// Copies between `near` and the device's bytes from `first` on.
  [[nodiscard]] cl::Event enqueue(std::byte* near, std::size_t first, std::size_t bytes) const {
    const std::size_t offset = place.offset + first;
    const bool reads = way == copy_direction::to_host;
    return state_of(device).submit(call(), [&](cl_command_queue queue, cl_event* done) {
      if (!place.memory.plain()) {
        std::byte* far = place.memory.address() + offset;
        return clEnqueueSVMMemcpy(queue, CL_FALSE, reads ? near : far, reads ? far : near, bytes, 0,
                                  nullptr, done);
      }
      return reads ? clEnqueueReadBuffer(queue, place.memory.buffer(), CL_FALSE, offset, bytes,
                                         near, 0, nullptr, done)
                   : clEnqueueWriteBuffer(queue, place.memory.buffer(), CL_FALSE, offset, bytes,
                                          near, 0, nullptr, done);
    });
  }
};

/// Even a few bytes come sooner through pinned memory, unless the device can reach the heap.
bool pinning_pays(const context& device) { return !tuning_of(device).search_host_memory; }

class copy_flight {
 public:
  copy_flight(const host_copy& job, std::size_t piece)
      : job_(job), piece_(job.device, piece, pinning_pays(job.device)) {}
  copy_flight(const copy_flight&) = delete;
  copy_flight& operator=(const copy_flight&) = delete;
  ~copy_flight() {
    if (copied_() != nullptr) {
      copied_.wait();
    }
  }

  void load(copy_crew& crew, std::size_t first, std::size_t bytes) {
    if (job_.maker != nullptr) {
      crew.stage(piece_.data(), *job_.maker, first, bytes);
    } else if (job_.way == copy_direction::to_device) {
      crew.stage(piece_.data(), job_.host + first, bytes);
    }
  }

  void send(std::size_t first, std::size_t bytes) {
    copied_ = job_.enqueue(piece_.data(), first, bytes);
    check(clFlush(job_.device.native_queue()), "clFlush");
  }

  void unload(copy_crew& crew, std::size_t first, std::size_t bytes) {
    state_of(job_.device).await(std::exchange(copied_, {}), job_.call());
    if (job_.user != nullptr) {
      crew.unstage(*job_.user, piece_.data(), first, bytes);
    } else if (job_.way == copy_direction::to_host) {
      crew.unstage(job_.host + delivered_bytes(first, job_.form), piece_.data(), bytes, job_.form);
    }
  }

 private:
  const host_copy& job_;
  host_scratch piece_;
  cl::Event copied_;
};

void send(const host_copy& job, std::size_t bytes) {
  state_of(job.device).await_long_work();
  if (bytes != 0) {
    run_pipeline<copy_flight>(job.device, job, bytes, 1,
                              job.user != nullptr ? sink_granule : sizeof(cl_uint4));
  }
}

}  // namespace

void copy_to_device(const context& device, const void* source, block_place to, std::size_t bytes) {
  // The source may be a guard's memory. A driver would recognise it as SVM, and could copy the
  // device's stale version, so it never sees the source itself.
  send({device, copy_direction::to_device, to, static_cast<std::byte*>(const_cast<void*>(source))},
       bytes);
}

void copy_to_device(const context& device, const byte_source& source, block_place to,
                    std::size_t bytes) {
  send({device, copy_direction::to_device, to, nullptr, delivery::as_they_are, &source}, bytes);
}

void copy_to_host(const context& device, block_place from, const byte_sink& sink,
                  std::size_t bytes) {
  send({device, copy_direction::to_host, from, nullptr, delivery::as_they_are, nullptr, &sink},
       bytes);
}

void copy_to_host(const context& device, block_place from, void* target, std::size_t bytes,
                  delivery form) {
  const host_copy job{device, copy_direction::to_host, from, static_cast<std::byte*>(target), form};
  state_of(device).await_long_work();
  if (bytes != 0 && (pinning_pays(device) || form == delivery::widened)) {
    run_pipeline<copy_flight>(device, job, bytes, 1);
    return;
  }
  for (std::size_t first = 0; first < bytes; first += bytes_between_checks) {
    allow_interruption();
    state_of(device).await(
        job.enqueue(job.host + first, first, std::min(bytes_between_checks, bytes - first)),
        job.call());
  }
}

}  // namespace copse::detail
