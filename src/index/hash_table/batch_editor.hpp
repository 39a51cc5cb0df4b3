#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "index/index_core.hpp"

namespace copse::detail {

struct slot_counts {
  std::size_t live;
  /// Slots that hold an entry, or did.
  std::size_t used;
};

/// The kernels of hash_edit.cl that the device can run.
library_program hash_edit_kernels(const index_core& table);

/// Runs one batch of edits on a hash table on the device, in pieces that bound the scratch memory.
class hash_batch_editor {
 public:
  /// Takes all the scratch, so that the edit itself does not run out of it. Null `rows` mean that
  /// each row is its position.
  hash_batch_editor(const index_core& table, edit change, region keys, std::uint32_t codec,
                    region rows, std::size_t size);

  /// The keys that `run` would add, but that one counts once in each piece it is in.
  [[nodiscard]] std::size_t count_absent() const;

  /// Gives the new counts, and updates the size in the header. The table must have room. Sets
  /// `written` before the table begins to change. An interruption after that ends the edit between
  /// two pieces.
  [[nodiscard]] slot_counts run(const region& table, slot_counts counts, bool& written) const;

 private:
  struct piece {
    std::uint64_t first;
    std::uint32_t count;
  };

  [[nodiscard]] std::vector<piece> pieces() const;
  /// The two counts that kernels keep, which start again from zero.
  [[nodiscard]] std::array<std::size_t, 2> take_tally() const;
  void elect_leaders(piece part) const;
  void choose_new(piece part, const region& tally) const;
  void insert(const region& table, piece part, slot_counts& counts, bool& written) const;
  void erase(const region& table, piece part, slot_counts& counts, bool& written) const;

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
