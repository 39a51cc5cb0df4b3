#pragma once

#include <string>
#include <string_view>

namespace tools {

/// The text with its leading date, such as "31 Jan 2024" or "31.01.2024", written as in ISO 8601.
/// It is empty unless that can mean only one day.
std::string with_iso_date(std::string_view text);

}  // namespace tools
