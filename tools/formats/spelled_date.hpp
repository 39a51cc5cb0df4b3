#pragma once

#include <string>
#include <string_view>

namespace tools {

/// Of a date such as 1/2/2024.
enum class date_order { unknown, day_first, month_first };

/// The text with its leading date, such as "31 Jan 2024" or "31.01.2024", written as in ISO 8601.
/// A web server's "[31/Jan/2024:09:30:00 +0100]" loses its brackets and its first colon too. It is
/// empty unless that can mean only one day.
std::string with_iso_date(std::string_view text, date_order order);

}  // namespace tools
