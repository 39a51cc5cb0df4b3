#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include <copse/detail/any_dictionary.hpp>

#include "column/answers.hpp"

namespace copse::detail {

/// The types that the columns of a dictionary stand for, and its calls on columns of any types. A
/// key with a null gets no code.
class dictionary_types {
 public:
  /// A category stands for its values.
  explicit dictionary_types(std::span<const data_type> types);

  [[nodiscard]] const std::vector<data_type>& types() const noexcept { return types_; }
  [[nodiscard]] any_dictionary make(const context& device) const;

  /// A new key that the types lack is a `usage_error`.
  [[nodiscard]] shared_column insert(any_dictionary& dictionary, std::span<const column> key) const;
  [[nodiscard]] column find(const any_dictionary& dictionary, std::span<const column> key,
                            destination wanted) const;
  /// One column of the keys, by code.
  [[nodiscard]] column keys(const any_dictionary& dictionary, std::size_t position) const;

 private:
  struct held_key {
    std::vector<shared_column> columns;
    row_mask unusable;
  };

  void check(const any_dictionary& dictionary, std::span<const column> key) const;
  [[nodiscard]] held_key as_keys(const any_dictionary& dictionary,
                                 std::span<const column> key) const;

  std::vector<data_type> types_;
};

}  // namespace copse::detail
