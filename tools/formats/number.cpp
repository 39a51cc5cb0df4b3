#include "formats/number.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>
#include <system_error>
#include <type_traits>

#include <fmt/core.h>

#include "input/ascii.hpp"

namespace tools {

namespace {

std::string advice_on(std::string_view text, std::string_view remedy) {
  if (std::ranges::none_of(text, is_digit)) {
    return remedy.empty() ? "" : fmt::format("; {}", remedy);
  }
  return fmt::format(
      "; write one number in plain digits, with no unit and no thousands separator{}{}",
      remedy.empty() ? "" : ", or ", remedy);
}

template <class T>
[[noreturn]] void reject_range(std::string_view text, const place& where) {
  using limits = std::numeric_limits<T>;
  where.reject(text, limits::is_integer
                         ? fmt::format("is out of range: {} to {}", limits::min(), limits::max())
                         : fmt::format("is out of range for a {}-bit float", sizeof(T) * 8));
}

}  // namespace

std::string without_exact_exponent(std::string_view text) {
  const std::size_t mark = text.find_first_of("eE");
  if (mark == std::string_view::npos) {
    return std::string(text);
  }
  const std::string_view sign = text.substr(0, text[0] == '-' || text[0] == '+' ? 1 : 0);
  const std::string_view mantissa = text.substr(sign.size(), mark - sign.size());
  const std::string_view power = text.substr(mark + (text.substr(mark + 1, 1) == "+" ? 2 : 1));
  std::uint8_t exponent = 0;
  const auto [stop, fault] = std::from_chars(power.data(), power.data() + power.size(), exponent);
  const std::size_t point = std::min(mantissa.find('.'), mantissa.size());
  std::string digits = std::string(mantissa).erase(point, 1);
  if (fault != std::errc{} || stop != power.data() + power.size() || point == 0 ||
      !std::ranges::all_of(digits, is_digit)) {
    return std::string(text);
  }

  const std::size_t length = point + exponent;
  const bool has_every_digit =
      digits.size() >= length && digits.find_first_not_of('0', length) == std::string::npos;
  // R keeps 15 digits, drops the zeros at the end, and writes an exponent only where that is
  // shorter. C's %g, which awk uses, writes the same form but rounds to six digits. So a number
  // that shows six or more may have been rounded, and only those that show up to five are read.
  const bool is_from_r = text.substr(mark, 2) == "e+" && power.size() == 2 && sign != "+" &&
                         point == 1 && digits.size() <= 5 && digits.front() != '0' &&
                         mantissa.back() > '0' && length <= 15 &&
                         sign.size() + length > text.size();
  if (!has_every_digit && !is_from_r) {
    return std::string(text);
  }
  digits.resize(length, '0');
  return std::string(sign) + digits;
}

bool is_missing(std::string_view text) {
  if (text.empty() || is_digit(text.back())) {
    return text.empty();
  }
  const std::string word = to_upper(text);
  return word == "NA" || word == "N/A" || word == "NULL" || word == "\\N";
}

template <class T>
T parse_number(std::string_view text, const place& where, std::string_view remedy) {
  // from_chars takes no plus, nor a minus for an unsigned type.
  const bool negated = std::is_unsigned_v<T> && text.starts_with('-');
  const bool skip_sign = negated || (text.starts_with('+') && !text.starts_with("+-"));
  const char* const end = text.data() + text.size();
  T value{};
  const auto [stop, fault] = std::from_chars(text.data() + (skip_sign ? 1 : 0), end, value);

  // ".000" may be a thousands separator, and an exponent may stand for digits already lost.
  const std::string_view rest(stop, end);
  if (std::is_integral_v<T> && !rest.empty()) {
    if (const std::string digits = without_exact_exponent(text); digits != text) {
      return parse_number<T>(digits, where, remedy);
    }
  }
  const bool whole = rest.empty() || (std::is_integral_v<T> && (rest == ".0" || rest == ".00"));
  if (fault == std::errc::invalid_argument || !whole) {
    where.reject(text, fmt::format("is not {}{}", std::is_integral_v<T> ? "an integer" : "a number",
                                   advice_on(text, remedy)));
  }
  if (fault != std::errc{} || (negated && value != 0)) {
    reject_range<T>(text, where);
  }
  return value;
}

template std::int32_t parse_number(std::string_view, const place&, std::string_view);
template std::uint32_t parse_number(std::string_view, const place&, std::string_view);
template std::int64_t parse_number(std::string_view, const place&, std::string_view);
template std::uint64_t parse_number(std::string_view, const place&, std::string_view);
template float parse_number(std::string_view, const place&, std::string_view);
template double parse_number(std::string_view, const place&, std::string_view);

}  // namespace tools
