#pragma once

// CUDA's driver, which is loaded on first use. A card is one of CUDA's device numbers, and all work
// runs in its primary context, which CuPy, PyTorch and JAX use too. Every call blocks,
// and leaves alone a graph that some other stream is capturing.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "memory/cuda_abi.hpp"

namespace copse::detail::cuda {

/// Empty if the driver works.
std::string why_unusable();

/// Nothing if there is no such card, or no driver.
std::optional<int> card_with(const uuid& wanted);

/// This thread's stream, on which its copies run. It waits for no other unless it is told to.
stream_handle own_stream(int card);

/// Waits for that stream, and may be interrupted. Throws `usage_error` if it has been told to wait
/// for work that is only being captured.
void wait_for_own_stream(int card);

/// Waits for the work of all the card's streams. Other threads' calls of CUDA may stall meanwhile,
/// and one of them may hold what that work needs, so never call it behind the user's back.
void wait(int card);

/// Equal stretches of a card's memory, whose starts are `pitch` bytes apart.
struct runs {
  int card;
  address first;
  std::size_t run_bytes;
  std::size_t count = 1;
  std::size_t pitch = 0;

  [[nodiscard]] std::size_t bytes() const noexcept { return run_bytes * count; }
};

/// Each lays the runs end to end.
void copy_on_card(const runs& from, address to);
void copy_to_host(const runs& from, void* to);

/// Memory on a card. Its destructor waits for nothing, and leaves it to `free_dropped`.
class memory {
 public:
  /// A copy of bytes on the host.
  memory(int card, const void* content, std::size_t bytes);
  /// At least that many bytes that can be exported, of unspecified content.
  memory(int card, std::size_t bytes);
  memory(const memory&) = delete;
  memory& operator=(const memory&) = delete;
  ~memory();

  [[nodiscard]] int card() const noexcept { return card_; }
  [[nodiscard]] address start() const noexcept { return start_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return bytes_; }
  /// A new file descriptor that stands for the memory.
  [[nodiscard]] int exported() const;

 private:
  explicit memory(int card) : card_(card) {}

  int card_;
  address start_ = 0;
  std::size_t bytes_ = 0;
  std::optional<std::uint64_t> handle_;
};

/// If any `memory` has been destroyed, waits for its card and frees it.
void free_dropped();

}  // namespace copse::detail::cuda
