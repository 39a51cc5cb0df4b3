#pragma once

#include "column/words.hpp"

namespace copse::detail {

/// The header that kernels use, as members for one width of word.
template <class Word>
struct hash_table_layout {
#include <copse/hash_table.h>
};

}  // namespace copse::detail
