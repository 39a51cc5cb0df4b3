#pragma once

#include "column/words.hpp"

namespace copse::detail {

/// The header that kernels use, as members for one width of word.
template <class Word>
struct btree_layout {
#include <copse/btree.h>
};

}  // namespace copse::detail
