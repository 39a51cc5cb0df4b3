#pragma once

#include <string_view>

#include "formats/place.hpp"

namespace tools {

/// The whole of `text` as a decimal number of one of the six key types, or a `copse::file_error`.
/// An integer is read exactly; it may end in ".0" or ".00", but may have no exponent.
template <class T>
T parse_number(std::string_view text, const place& where);

}  // namespace tools
