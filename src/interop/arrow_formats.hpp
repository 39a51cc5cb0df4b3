#pragma once

// What Arrow's schemas say of a type and its layout, in both directions.

#include <optional>
#include <string>
#include <string_view>

#include <copse/arrow.hpp>

#include "column/host_data.hpp"

namespace copse::detail {

struct arrow_form {
  data_type type;
  host_layout layout;
};

/// Throws the `usage_error` for malformed Arrow input, with this fault, unless it is sound.
void require_arrow(bool sound, std::string_view fault);

/// Of a schema's own elements, which for a dictionary are its indices.
arrow_form form_of(const ArrowSchema& schema);

/// Nothing unless Arrow has elements of that type in that layout. A category's is that of its
/// codes.
std::optional<std::string> format_of(const data_type& type, const host_layout& layout);

/// It makes a tagged type an extension type, and is empty for any other.
std::string metadata_of(const data_type& type);

}  // namespace copse::detail
