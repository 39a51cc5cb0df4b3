#pragma once

#include <cstddef>
#include <optional>

#include "memory/cuda_driver.hpp"
#include "runtime/clhpp.hpp"

namespace copse::detail {

/// CUDA's number for the same card, if it has one.
std::optional<int> card_of(cl_device_id device);

class context_state;

/// A plain buffer whose memory CUDA sees too. They take turns, and OpenCL has the first.
class cuda_buffer {
 public:
  /// CUDA makes such memory in multiples of this.
  static constexpr std::size_t granule = std::size_t{2} << 20;

  /// Throws `no_device` if the drivers have no means to share memory.
  cuda_buffer(context_state& state, std::size_t bytes);
  cuda_buffer(const cuda_buffer&) = delete;
  cuda_buffer& operator=(const cuda_buffer&) = delete;
  /// Waits for the context's work.
  ~cuda_buffer();

  [[nodiscard]] cl_mem native() const noexcept { return buffer_(); }
  [[nodiscard]] const cuda::memory& memory() const noexcept { return memory_; }

  /// Waits for the context's work.
  void leave_to_cuda() const;
  /// Waits for the card's work, unless it is OpenCL's turn already.
  void take_back() const;
  /// Waits for nothing, so only Copse may have used it in CUDA's turn.
  void take_back_unseen() const;

 private:
  struct handover {
    handover(cl_device_id device, const char* call);
    void operator()(context_state& state, cl_mem buffer) const;

    const char* name;
    cl_int(CL_API_CALL* function)(cl_command_queue, cl_uint, const cl_mem*, cl_uint,
                                  const cl_event*, cl_event*);
  };

  context_state& state_;
  handover acquire_;
  handover release_;
  cuda::memory memory_;
  cl::Buffer buffer_;
  mutable bool cuda_has_it_ = false;
};

}  // namespace copse::detail
