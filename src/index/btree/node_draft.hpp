#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "index/index_memory.hpp"

namespace copse::detail {

/// Which of an allocation's nodes are in use. A node has one place in it, or two if it is inner.
struct node_ledger {
  /// The places from here on have never been used.
  std::size_t end = 0;
  /// Released nodes of one place and of two.
  std::array<std::vector<std::uint32_t>, 2> released;
};

/// Copies of the nodes that one call edits. The index does not change until `commit`, and unless it
/// is on the host already, only these nodes cross the bus.
class node_draft {
 public:
  node_draft(index_memory& memory, node_ledger& ledger, std::size_t node_bytes)
      : memory_(memory), ledger_(ledger), node_bytes_(node_bytes), end_(ledger.end) {}

  /// Copies many nodes in one trip.
  void fetch(std::span<const std::uint32_t> numbers);
  /// Stays valid as long as the draft.
  void* at(std::uint32_t number);
  /// The trips to the device so far.
  [[nodiscard]] std::size_t trips() const noexcept { return trips_; }

  /// The first of one or two adjacent places, whose copies are uninitialised.
  std::uint32_t allocate(std::uint32_t places);
  void release(std::uint32_t number, std::uint32_t places);

  /// Changes nothing if it throws `out_of_memory`.
  void commit();

 private:
  /// The copies of `numbers_` from `first` on, side by side.
  std::byte* add_copies(std::size_t first);
  void grow();

  index_memory& memory_;
  node_ledger& ledger_;
  std::size_t node_bytes_;

  std::unordered_map<std::uint32_t, std::byte*> copies_;
  std::vector<std::uint32_t> numbers_;
  std::deque<std::vector<std::byte>> pages_;
  std::size_t trips_ = 0;

  std::size_t end_;
  std::array<std::size_t, 2> reused_{};
  std::array<std::vector<std::uint32_t>, 2> released_;
};

}  // namespace copse::detail
