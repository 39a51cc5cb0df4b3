#pragma once

#include "column/column_state.hpp"

namespace copse::detail {

/// The same values as one chunk on the host, whose elements have a format in Arrow. Its nulls and
/// its categories may lie in any way. Throws `type_error` if Arrow has no type for them, and
/// `overflow_error` if that type lacks one of them.
column with_arrow_elements(const column& values);

}  // namespace copse::detail
