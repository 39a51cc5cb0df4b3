#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "column/shared_column.hpp"

namespace copse::detail {

/// Encodes the columns of a key, with their nulls, in as few typed columns as it can. Those compare
/// as the key does, and their types depend only on the types, bits and flags that were added.
class word_packer {
 public:
  word_packer(const context& device, std::size_t size) : device_(device), size_(size) {}

  /// Numbers, pairs or strings. The flagged ones all count as one value. Unsigned numbers may have
  /// fewer `bits` than their type, and lose any beyond those.
  void add(const shared_column& elements, const row_mask& blanked = {}, unsigned bits = 0);
  /// A bit that is `of_null` where the mask is set, and the opposite elsewhere.
  void add_flag(const row_mask& nulls, bool of_null = true);

  /// For a sort, which takes a column at a time. Only enqueues, but for strings with nulls.
  [[nodiscard]] std::vector<shared_column> words() const;

 private:
  struct field {
    /// Nothing for a flag.
    std::optional<shared_column> elements;
    row_mask nulls;
    /// Zero for strings.
    unsigned bits;
    /// Of a pair.
    bool second = false;
    bool of_null = false;
  };
  struct word {
    std::vector<const field*> fields;
    unsigned bits = 0;
  };

  void write(const word& own, const shared_column& target) const;

  context device_;
  std::size_t size_;
  std::vector<field> fields_;
};

}  // namespace copse::detail
