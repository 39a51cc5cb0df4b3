#pragma once

#include "column/device_column.hpp"

namespace copse::detail {

/// Sorts `order`, which has each row of the strings once, stably by their bytes. Blocks.
/// The work follows the bytes that tell strings apart, however long their common parts are.
void sort_by_text(const device_column& text, const region& order, bool reversed);

}  // namespace copse::detail
