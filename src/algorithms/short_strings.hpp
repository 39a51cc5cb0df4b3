#pragma once

// Strings of up to seven bytes as numbers, which are hashed and compared several times faster.

#include "column/column_state.hpp"

namespace copse::detail {

/// How many bits `short_strings_as_words` needs for any rows of this column of strings; or zero if
/// one is too long, or they are too few to gain. Blocks.
unsigned bits_of_short_strings(const column& strings);

/// A `u64` for each, which differ where the strings do.
shared_column short_strings_as_words(const context& device, const typed_column& strings);

}  // namespace copse::detail
