#include "formats/time_span.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include <copse/error.hpp>

#include "input/ascii.hpp"

namespace tools {

namespace {

constexpr std::int64_t parts_in_one = 1'000'000'000'000'000;
constexpr std::int64_t nanoseconds_in_one = 1'000'000'000;

struct time_unit {
  std::string_view name;
  std::int64_t nanoseconds;
};

constexpr std::array time_units{time_unit{"ns", 1},
                                time_unit{"us", 1000},
                                time_unit{"ms", 1'000'000},
                                time_unit{"s", nanoseconds_in_one},
                                time_unit{"min", 60 * nanoseconds_in_one},
                                time_unit{"h", 3600 * nanoseconds_in_one},
                                time_unit{"d", 86'400 * nanoseconds_in_one}};

time_span since_zero(instant time) {
  return time_span{time.first} * parts_in_one +
         std::llround(time.second * static_cast<double>(parts_in_one));
}

}  // namespace

time_span span_between(instant early, instant late) { return since_zero(late) - since_zero(early); }

std::optional<span_option> parse_span(std::string_view text) {
  const std::size_t length = text.find_last_of("0123456789.") + 1;
  const std::string_view name = trimmed(text.substr(length));
  const auto* const unit = std::ranges::find(time_units, name, &time_unit::name);
  time_parser parse;
  time_span span = -1;
  try {
    span = since_zero(parse(text.substr(0, length), {}));
  } catch (const copse::file_error&) {
    // Its message speaks of a file.
  }
  if (span < 0 || !parse.has_numbers() || (!name.empty() && unit == time_units.end())) {
    return std::nullopt;
  }
  if (name.empty()) {
    return span_option{span, false};
  }
  // More than any two dates are apart, and little enough to multiply.
  const time_span most = time_span{1} << 100U;
  const std::int64_t each = unit->nanoseconds;
  return span_option{each < nanoseconds_in_one ? span / (nanoseconds_in_one / each)
                                               : std::min(span, most) * (each / nanoseconds_in_one),
                     true};
}

}  // namespace tools
