#pragma once

#include "column/words.hpp"

namespace copse::detail {

/// The header that kernels use, as members for one width of word.
template <class Word>
struct bst_layout {
#include <copse/bst.h>
};

}  // namespace copse::detail
