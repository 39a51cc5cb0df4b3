#pragma once

// A dictionary's calls on columns that are already of its types.

#include <cstddef>
#include <span>

#include <copse/data_type.hpp>

#include "column/shared_column.hpp"

namespace copse::detail {

/// An empty one for such columns.
any_dictionary dictionary_for(const context& device, std::span<const shared_column> key);

/// Each row's code, on the device.
shared_column inserted(any_dictionary& dictionary, std::span<const shared_column> key);
shared_column found_in(const any_dictionary& dictionary, std::span<const shared_column> key);

/// Strings of the type `given`, as the dictionary's column of the type `held` has them. That
/// differs only for padded bytes, of which it may have the zeros. Throws `usage_error` if it has
/// one of those with two lengths. Other elements come back as they are.
shared_column as_held(const any_dictionary& dictionary, std::size_t position, const data_type& held,
                      const shared_column& elements, const data_type& given);

/// Throws the `usage_error` for a query of padded bytes that could mean either of two keys.
[[noreturn]] void refuse_padded_twins();

}  // namespace copse::detail
