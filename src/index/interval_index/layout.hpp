#pragma once

#include "index/sorted_index/layout.hpp"

namespace copse::detail {

/// The header that kernels use, as members for one width of word.
template <class Word>
struct interval_index_layout {
#include <copse/interval_index.h>
};

}  // namespace copse::detail
