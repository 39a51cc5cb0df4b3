#pragma once

#include "column/shared_column.hpp"

namespace copse::detail {

/// A byte for each of `asked`: whether it is among `known`, or if `invert`, whether it is not. Both
/// are whole on the device meanwhile, with a slot or two for each of `known`, so this is for short
/// columns. It needs only kernels that a dictionary does.
shared_column flag_members(const context& device, const typed_column& known,
                           const typed_column& asked, bool invert);

}  // namespace copse::detail
