#include "formats/number.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <limits>
#include <regex>
#include <system_error>
#include <type_traits>

#include <fmt/core.h>

#include "formats/ascii.hpp"

namespace tools {

namespace {

std::string_view advice_on(std::string_view text) {
  if (std::none_of(text.begin(), text.end(), is_digit)) {
    return "";
  }
  return "; write one number in plain digits, with no unit and no thousands separator";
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
  // R rounds to 15 digits, and uses an exponent only where that is shorter.
  constexpr std::size_t most_digits = 15;
  static const std::regex round_number(R"((-?)([1-9])(?:\.(\d{0,3}[1-9]))?e\+(\d\d))");
  std::match_results<std::string_view::const_iterator> parts;
  if (text.size() < most_digits &&
      std::regex_match(text.begin(), text.end(), parts, round_number)) {
    const std::size_t digits = std::stoul(parts[4]) + 1;
    if (digits <= most_digits && parts.str(1).size() + digits > text.size()) {
      return fmt::format("{}{:0<{}}", parts.str(1), parts.str(2) + parts.str(3), digits);
    }
  }
  return std::string(text);
}

bool is_missing(std::string_view text) {
  if (text.empty() || is_digit(text.back())) {
    return text.empty();
  }
  const std::string word = to_upper(text);
  return word == "NA" || word == "N/A" || word == "NULL" || word == "\\N";
}

template <class T>
T parse_number(std::string_view text, const place& where) {
  // from_chars takes no plus, nor a minus for an unsigned type.
  const bool negated = std::is_unsigned_v<T> && text.starts_with('-');
  const bool skip_sign = negated || (text.starts_with('+') && !text.starts_with("+-"));
  const char* const end = text.data() + text.size();
  T value{};
  const auto [stop, fault] = std::from_chars(text.data() + (skip_sign ? 1 : 0), end, value);

  // ".000" may be a thousands separator, and an exponent is the mark of digits already lost.
  const std::string_view rest(stop, end);
  if (std::is_integral_v<T> && rest.find('e') != std::string_view::npos) {
    if (const std::string digits = without_exact_exponent(text); digits != text) {
      return parse_number<T>(digits, where);
    }
  }
  const bool whole = rest.empty() || (std::is_integral_v<T> && (rest == ".0" || rest == ".00"));
  if (fault == std::errc::invalid_argument || !whole) {
    where.reject(text, fmt::format("is not {}{}", std::is_integral_v<T> ? "an integer" : "a number",
                                   advice_on(text)));
  }
  if (fault != std::errc{} || (negated && value != 0)) {
    reject_range<T>(text, where);
  }
  return value;
}

template std::int32_t parse_number(std::string_view, const place&);
template std::uint32_t parse_number(std::string_view, const place&);
template std::int64_t parse_number(std::string_view, const place&);
template std::uint64_t parse_number(std::string_view, const place&);
template float parse_number(std::string_view, const place&);
template double parse_number(std::string_view, const place&);

}  // namespace tools
