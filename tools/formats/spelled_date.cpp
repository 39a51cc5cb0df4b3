#include "formats/spelled_date.hpp"

#include <array>
#include <sstream>

// Months are English, whatever the locale.
#define ONLY_C_LOCALE 1
#include <date/date.h>

namespace tools {

std::string with_iso_date(std::string_view text) {
  // Those who write dots put the day first.
  constexpr std::array forms{"%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%d/%b/%Y", "%b %d, %Y",
                             "%b %d %Y", "%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d/%m/%Y",
                             "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y"};
  std::string found;
  for (const char* form : forms) {
    std::istringstream stream{std::string(text)};
    date::year_month_day day{};
    date::from_stream(stream, form, day);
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

}  // namespace tools
