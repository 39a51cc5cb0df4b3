#pragma once

#include "column/words.hpp"

namespace copse::detail {

/// The header that kernels use, as members for one width of word.
template <class Word>
struct sorted_index_layout {
#include <copse/sorted_index.h>
};

}  // namespace copse::detail
