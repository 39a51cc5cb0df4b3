#pragma once

#include <optional>
#include <string_view>

#include "formats/time_parser.hpp"

namespace tools {

/// A distance between times, exact to the 15 digits that their fractions keep.
__extension__ using time_span = __int128;

time_span span_between(instant early, instant late);

struct span_option {
  time_span span;
  bool has_unit;
};

/// A number that is not negative, with or without a unit of time; a unit turns it into seconds.
/// Nothing for any other text.
std::optional<span_option> parse_span(std::string_view text);

}  // namespace tools
