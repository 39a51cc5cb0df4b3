#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "index/index_memory.hpp"
#include "memory/host_scratch.hpp"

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
  /// The call touches at most `most_places`.
  node_draft(index_memory& memory, node_ledger& ledger, std::size_t place_bytes,
             std::size_t most_places);

  /// Asks for a node, so that one `fetch` brings many.
  void request(std::uint32_t number, std::uint32_t places);
  void fetch();
  /// Stays valid as long as the draft.
  void* at(std::uint32_t number, std::uint32_t places);
  /// The trips to the device so far.
  [[nodiscard]] std::size_t trips() const noexcept { return trips_; }

  /// A node with every slot unused.
  std::uint32_t allocate(std::uint32_t places);
  void release(std::uint32_t number, std::uint32_t places);

  /// If it throws, it has changed nothing or set `written`.
  void commit(bool& written);

 private:
  /// The entry of `directory_` that has this node, or would.
  std::uint32_t& entry_for(std::uint32_t number);
  [[nodiscard]] std::byte* copy_at(std::size_t position) const {
    return copies_.data() + position * place_bytes_;
  }
  void grow();

  index_memory& memory_;
  node_ledger& ledger_;
  std::size_t place_bytes_;
  std::size_t most_places_;

  /// The places that have a copy, in the order of the copies; the first `fetched_` are filled.
  std::vector<std::uint32_t> numbers_;
  host_scratch copies_;
  std::size_t fetched_ = 0;
  /// A hash table of each node's position in `numbers_`.
  std::vector<std::uint32_t> directory_;
  std::size_t trips_ = 0;

  std::size_t end_;
  std::array<std::size_t, 2> reused_{};
  std::array<std::vector<std::uint32_t>, 2> released_;
};

}  // namespace copse::detail
