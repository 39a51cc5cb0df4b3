#pragma once

#include <cstddef>
#include <cstdint>

#include "index/index_core.hpp"

namespace copse::detail {

/// Runs one batch of edits on a hash table on the device, in pieces that bound the scratch memory.
class hash_batch_editor {
 public:
  /// Takes all the scratch, so that the edit itself does not run out of it. Null `rows` mean that
  /// each row is its position.
  hash_batch_editor(const index_core& table, edit change, region keys, std::uint32_t codec,
                    region rows, std::size_t size);

  /// An upper bound on the keys that `run` would add.
  [[nodiscard]] std::size_t count_absent() const;

  /// Gives how many keys were added or erased, and updates the size in the header. The table must
  /// have room. Once it has begun to change, every failure is a `device_error`.
  [[nodiscard]] std::size_t run(const region& table, std::size_t old_size) const;

 private:
  struct piece {
    std::uint64_t first;
    std::uint32_t count;
  };

  template <class Function>
  std::size_t sum_over_pieces(Function function) const;
  [[nodiscard]] std::size_t take_tally() const;
  void elect_leaders(piece part) const;
  std::size_t insert(const region& table, piece part, bool& begun) const;
  std::size_t erase(const region& table, piece part, bool& begun) const;

  const index_core& index_;
  edit change_;
  region keys_;
  std::uint32_t codec_;
  region rows_;
  std::size_t size_;
  std::size_t piece_size_;

  library_program kernels_;
  region tally_;
  /// Eight bytes for each key of a piece: the ballot of an insert, or the places of an erase.
  region workspace_;
  region adds_;
};

}  // namespace copse::detail
