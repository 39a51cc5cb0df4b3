#include "formats/spelled_date.hpp"

#include <algorithm>
#include <array>
#include <sstream>
#include <unordered_map>

// Months are English, whatever the locale.
#define ONLY_C_LOCALE 1
// GCC 12 takes a variable of its parser for uninitialised.
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>
#pragma GCC diagnostic pop

#include "input/ascii.hpp"

namespace tools {

namespace {

struct date_form {
  const char* pattern;
  date_order order = date_order::unknown;
  /// Whether it is read only if `order` is asked for.
  bool is_unusual = false;
};

// Those who write dots put the day first.
constexpr std::array<date_form, 14> date_forms{{{"%d %b %Y"},
                                                {"%d-%b-%Y"},
                                                {"%d/%b/%Y"},
                                                {"%b %d, %Y"},
                                                {"%b %d %Y"},
                                                {"%Y-%m-%d"},
                                                {"%Y/%m/%d"},
                                                {"%Y.%m.%d"},
                                                {"%d.%m.%Y", date_order::day_first},
                                                {"%d/%m/%Y", date_order::day_first},
                                                {"%d-%m-%Y", date_order::day_first},
                                                {"%m.%d.%Y", date_order::month_first, true},
                                                {"%m/%d/%Y", date_order::month_first},
                                                {"%m-%d-%Y", date_order::month_first}}};

std::string only_reading(const std::string& text, date_order order) {
  std::string found;
  for (const date_form& form : date_forms) {
    const bool contradicts = order != date_order::unknown && form.order != date_order::unknown;
    if (form.order != order && (form.is_unusual || contradicts)) {
      continue;
    }
    std::istringstream stream(text);
    date::year_month_day day{};
    date::from_stream(stream, form.pattern, day);
    // A year of two digits could be of any century, or be the day.
    if (stream.fail() || day.year() < date::year{1000}) {
      continue;
    }
    const std::string reading =
        date::format("%F", day).append(std::istreambuf_iterator<char>(stream), {});
    if (!found.empty() && found != reading) {
      return {};
    }
    found = reading;
  }
  return found;
}

/// Trying the forms takes a hundred times as long as the rest of a row, and days repeat.
const std::string& remembered_reading(std::string_view text, date_order order) {
  constexpr std::size_t most_days = std::size_t{1} << 15U;
  thread_local std::array<std::unordered_map<std::string, std::string>, 3> by_order;
  auto& readings = by_order[static_cast<std::size_t>(order)];
  if (readings.size() == most_days) {
    readings.clear();
  }
  const auto [entry, is_new] = readings.try_emplace(std::string(text));
  if (is_new) {
    entry->second = only_reading(entry->first, order);
  }
  return entry->second;
}

}  // namespace

std::string with_iso_date(std::string_view text, date_order order) {
  if (text.starts_with('[') && text.ends_with(']')) {
    text = text.substr(1, text.size() - 2);
  }
  const std::size_t colon = std::min(text.find(':'), text.size());
  std::size_t digits = 0;
  while (digits < colon && is_digit(text[colon - digits - 1])) {
    ++digits;
  }
  // The first colon follows the hour, or in a log the year, unless it is that of a zone.
  const bool in_zone =
      digits == 2 && colon > 2 && (text[colon - 3] == '+' || text[colon - 3] == '-');
  const bool has_clock = colon != text.size() && !in_zone;
  std::string_view day = text.substr(0, has_clock && digits < 4 ? colon - digits : colon);
  const std::string_view clock = text.substr(has_clock && digits >= 4 ? colon + 1 : day.size());
  while (has_clock && !day.empty() &&
         (is_space(day.back()) || day.back() == ',' || to_upper(day.back()) == 'T')) {
    day.remove_suffix(1);
  }
  std::string reading = remembered_reading(day, order);
  return reading.empty() || !has_clock ? reading : reading.append(" ").append(clock);
}

}  // namespace tools
