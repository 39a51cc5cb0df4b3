#pragma once

#include <string>
#include <string_view>

#include "input/place.hpp"

namespace tools {

/// The whole of `text` as a decimal number of one of the six key types, or a `copse::file_error`.
/// An integer is read exactly; it may end in ".0" or ".00", and may have an exponent only as below.
/// `remedy` ends the message for a text that is no such number.
template <class T>
T parse_number(std::string_view text, const place& where, std::string_view remedy = {});

/// The plain digits of an integer whose exponent hides no digit, such as 1.500e+03, or of a round
/// number as R writes it, such as 1e+05 or -2.5e+07; or else the text. A spreadsheet's exponent has
/// a capital, and the six digits of C's %g may be rounded.
std::string without_exact_exponent(std::string_view text);

/// Whether the text is empty, or one of the words that programs write for no value.
bool is_missing(std::string_view text);

}  // namespace tools
