#pragma once

#include <span>

#include <copse/detail/any_dictionary.hpp>
#include <copse/detail/typed_column.hpp>

namespace copse::detail {

/// A copy on the device of one or more columns of one type, end to end.
column_buffers concatenate(const context& device, std::span<const typed_column> columns);

}  // namespace copse::detail
