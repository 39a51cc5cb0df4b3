#pragma once

#include <cstdint>

#include <copse/key.hpp>

#include "algorithms/sort.hpp"
#include "column/device_column.hpp"

namespace copse::detail {

/// The words of a column of keys, taken in the order of `rows`, which may be null. If `reversed`,
/// they sort in the opposite order, and cannot be decoded.
word_entries words_in_order(const device_column& keys, const region& rows, bool reversed);

/// The same for entries whose words are by row, and not yet in the order of their rows.
word_entries gathered_words(const word_entries& by_row, bool reversed);

/// Of sorted entries, the first or the last of each key, unless its row is `npos`.
word_entries distinct(word_entries sorted, bool keep_last = false);

/// Writes the keys as users hold them. `keys` may be the words' own memory.
void decode(const word_entries& entries, std::uint32_t codec, const region& keys);

/// These two give the rows, whether they are stored or not.
void copy_rows(const word_entries& entries, const region& rows);
void download_rows(const word_entries& entries, row* rows);

}  // namespace copse::detail
