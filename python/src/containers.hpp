#pragma once

#include <cstddef>
#include <vector>

#include "columns.hpp"
#include "table/column_index.hpp"
#include "table/dictionary_types.hpp"

namespace copse::python {

/// A dictionary, and what its keys stand for.
struct typed_dictionary {
  detail::any_dictionary index;
  detail::dictionary_types keys;

  [[nodiscard]] const std::vector<data_type>& types() const noexcept { return keys.types(); }
  [[nodiscard]] std::size_t size() const noexcept { return index.size(); }
  [[nodiscard]] std::size_t bytes() const noexcept { return index.bytes(); }
  void verify() const { index.verify(); }
  void reserve(std::size_t size) { index.reserve(size); }
};

using guarded_index = guarded<detail::column_index>;
using guarded_dictionary = guarded<typed_dictionary>;

}  // namespace copse::python
