#include "formats/time_parser.hpp"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <optional>
#include <system_error>

#include <fmt/core.h>

#include "formats/number.hpp"
#include "input/ascii.hpp"

namespace tools {

namespace {

constexpr std::string_view number_kind = "a number";

struct parsed_time {
  instant value;
  std::string_view kind;
};

/// Takes the parts of a time from the front of a text.
class time_scanner {
 public:
  explicit time_scanner(std::string_view text) : rest_(text) {}

  /// Takes one character, if it is among these.
  bool take(std::string_view any_of) {
    const bool found = !rest_.empty() && std::count(any_of.begin(), any_of.end(), rest_[0]) != 0;
    rest_.remove_prefix(found ? 1 : 0);
    return found;
  }

  /// Takes a word in any letter case, and a space before it. `word` is in capitals.
  bool take_word(std::string_view word) {
    const std::size_t first = peek() == ' ' ? 1 : 0;
    const bool found = std::ranges::equal(rest_.substr(first, word.size()), word, {},
                                          [](char c) { return to_upper(c); });
    rest_.remove_prefix(found ? first + word.size() : 0);
    return found;
  }

  std::string_view digits(std::size_t most = std::string_view::npos) {
    std::size_t count = 0;
    while (count < std::min(most, rest_.size()) && is_digit(rest_[count])) {
      ++count;
    }
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(count);
    return taken;
  }

  /// A number of exactly `width` digits, up to `most`.
  int field(std::size_t width, int most) {
    const std::string_view taken = digits(width);
    int value = 0;
    for (const char digit : taken) {
      value = value * 10 + (digit - '0');
    }
    require(taken.size() == width && value <= most);
    return value;
  }

  void require(bool condition) { valid_ = valid_ && condition; }
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] char peek() const { return rest_.empty() ? '\0' : rest_.front(); }
  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool matched_all() const { return valid_ && at_end(); }

 private:
  std::string_view rest_;
  bool valid_ = true;
};

double fraction_of(std::string_view digits) {
  double value = 0;
  if (digits.size() > 15) {
    const std::string text = "0." + std::string(digits);
    std::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }
  // Both numbers are exact, so their quotient is rounded as the text would be.
  std::int64_t parts = 0;
  std::int64_t scale = 1;
  for (const char digit : digits) {
    parts = parts * 10 + (digit - '0');
    scale *= 10;
  }
  return static_cast<double>(parts) / static_cast<double>(scale);
}

std::optional<parsed_time> parse_decimal(std::string_view text, const place& where) {
  time_scanner scan(text);
  const bool negative = scan.peek() == '-';
  scan.take("+-");
  const std::string_view before = scan.digits();
  const std::string_view after = scan.take(".") ? scan.digits() : "";
  scan.require(!before.empty() || !after.empty());
  auto point = static_cast<std::ptrdiff_t>(before.size());
  if (scan.take("eE")) {
    const int sign = scan.peek() == '-' ? -1 : 1;
    scan.take("+-");
    const std::string_view exponent = scan.digits(3);
    scan.require(!exponent.empty());
    point += std::ptrdiff_t{sign} * time_scanner(exponent).field(exponent.size(), 999);
  }
  if (!scan.matched_all()) {
    return std::nullopt;
  }

  if (std::int64_t whole = 0;
      point == std::ssize(before) &&
      std::from_chars(before.data(), before.data() + before.size(), whole).ec == std::errc{}) {
    const double fraction = fraction_of(after);
    return parsed_time{{negative ? -whole : whole, negative ? -fraction : fraction}, number_kind};
  }

  // As for integers, an exponent in place of digits is the mark of digits already lost.
  if (point > std::ssize(before) + std::ssize(after)) {
    if (const std::string plain = without_exact_exponent(text); plain != text) {
      return parse_decimal(plain, where);
    }
    where.reject(text,
                 "has an exponent in place of its last digits, which a spreadsheet may have "
                 "dropped; write the time in plain digits");
  }

  // The exponent moves the point within the text, so that the whole part stays exact.
  std::string digits = negative ? "-0" : "0";
  const std::size_t split = digits.size() + static_cast<std::size_t>(std::max(point, {}));
  digits.append(static_cast<std::size_t>(std::max(-point, {})), '0').append(before).append(after);
  std::int64_t whole = 0;
  if (std::from_chars(digits.data(), digits.data() + split, whole).ec != std::errc{}) {
    where.reject(text, "is out of range: the whole part of a time is a signed 64-bit integer");
  }
  const double fraction = fraction_of(std::string_view(digits).substr(split));
  return parsed_time{{whole, negative ? -fraction : fraction}, number_kind};
}

std::int64_t scan_date(time_scanner& scan) {
  const std::chrono::year year(scan.field(4, 9999));
  const bool extended = scan.take("-/");
  const std::chrono::month month(static_cast<unsigned>(scan.field(2, 12)));
  scan.require(scan.take("-/") == extended);
  const std::chrono::day day(static_cast<unsigned>(scan.field(2, 31)));
  const std::chrono::year_month_day date(year, month, day);
  scan.require(date.ok());
  return date.ok()
             ? std::chrono::sys_seconds(std::chrono::sys_days(date)).time_since_epoch().count()
             : 0;
}

/// The number of digits before the first colon, if there are one to three; or else 0.
std::size_t digits_of_hour(std::string_view text) {
  const std::size_t width = time_scanner(text).digits(3).size();
  return width < text.size() && text[width] == ':' ? width : 0;
}

/// Without a date, the hours may go on past midnight, as in timetables.
instant scan_time_of_day(time_scanner& scan, bool has_date) {
  const std::size_t width = digits_of_hour(scan.rest());
  int hour = scan.field(width == 0 ? 2 : width, 999);
  const int minute = scan.take(":") || is_digit(scan.peek()) ? scan.field(2, 59) : 0;
  int second = 0;
  double fraction = 0;
  if (scan.take(":") || is_digit(scan.peek())) {
    second = scan.field(2, 60);
    if (scan.take(".,")) {
      scan.require(is_digit(scan.peek()));
      fraction = fraction_of(scan.digits());
    }
  }
  if (const bool is_pm = !scan.at_end() && scan.take_word("PM");
      is_pm || (!scan.at_end() && scan.take_word("AM"))) {
    scan.require(hour >= 1 && hour <= 12);
    hour = hour % 12 + (is_pm ? 12 : 0);
  }
  scan.require(!has_date || hour < 24 ||
               (hour == 24 && minute == 0 && second == 0 && fraction == 0));
  // A leap second comes after all of second 59, and before the next minute.
  return {hour * 3600 + minute * 60 + std::min(second, 59), second == 60 ? fraction + 1 : fraction};
}

/// Seconds ahead of UTC.
int scan_zone(time_scanner& scan) {
  if (scan.take_word("Z") || scan.take_word("UTC") || scan.take_word("GMT")) {
    return 0;
  }
  scan.take(" ");
  const int sign = scan.peek() == '-' ? -1 : 1;
  scan.require(scan.take("+-"));
  const int hours = scan.field(2, 23);
  const int minutes = scan.take(":") || !scan.at_end() ? scan.field(2, 59) : 0;
  return sign * (hours * 3600 + minutes * 60);
}

std::optional<parsed_time> parse_iso_8601(std::string_view text) {
  time_scanner scan(text);
  parsed_time time{{0, 0}, "a date without a time zone"};
  if (digits_of_hour(text) != 0) {
    time = {scan_time_of_day(scan, false), "a time of day"};
  } else {
    const std::int64_t midnight = scan_date(scan);
    if (scan.take("Tt ")) {
      time.value = scan_time_of_day(scan, true);
      if (!scan.at_end()) {
        time.value.first -= scan_zone(scan);
        time.kind = "a date with a time zone";
      }
    }
    time.value.first += midnight;
  }
  return scan.matched_all() ? std::optional(time) : std::nullopt;
}

}  // namespace

bool time_parser::has_numbers() const { return kind_ == number_kind; }

instant time_parser::operator()(std::string_view text, const place& where) {
  std::optional<parsed_time> time = parse_decimal(text, where);
  if (!time) {
    time = parse_iso_8601(text);
  }
  if (!time) {
    time = parse_iso_8601(with_iso_date(text, order_));
  }
  if (!time) {
    const auto fits = [&](date_order order) {
      return parse_iso_8601(with_iso_date(text, order)).has_value();
    };
    where.reject(text, order_ == date_order::unknown && fits(date_order::day_first)
                           ? "is not a time until the order of day and month is known; give "
                             "--dates dmy or --dates mdy"
                       : fits(date_order::unknown)
                           ? "is not a time with day and month in the order that --dates gives"
                           : "is not a time; write a number such as 1234.5, or a valid date such "
                             "as 2024-01-31 or 2024-01-31T09:30:00Z");
  }
  if (kind_.empty()) {
    kind_ = time->kind;
    first_place_ = fmt::format("{}:{}", where.file, where.line);
  } else if (kind_ != time->kind) {
    where.reject(text, fmt::format("is {}, but the time at {} is {}; write all times alike",
                                   time->kind, first_place_, kind_));
  }
  return time->value;
}

}  // namespace tools
