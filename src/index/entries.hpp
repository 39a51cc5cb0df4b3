#pragma once

#include <cstddef>
#include <optional>

#include <copse/detail/buffer.hpp>
#include <copse/detail/type_name.hpp>
#include <copse/key.hpp>

#include "algorithms/entries.hpp"

namespace copse::detail {

/// Throws `usage_error` if an index cannot hold this many entries.
void check_entry_count(std::size_t size);

/// Throws `usage_error` unless there is one row for each key and none is `npos`. Gives whether each
/// row is its position.
bool check_rows(const context& device, raw_column rows, std::size_t keys);

/// Columns on the device, with the keys still to be encoded. The rows must have been checked.
word_entries entries_of(const context& device, key_type type, raw_column keys,
                        std::optional<raw_column> rows);

}  // namespace copse::detail
