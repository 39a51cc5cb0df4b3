#pragma once

#include <string>
#include <string_view>

namespace copse::detail {

/// The header that <copse/device.h> ends with, and that is written for each program.
inline constexpr const char* instances_header = "copse/instances.h";

/// Declares just the pair types and typed indexes that `code` names, of the two hundred there are.
/// Those with `double` in them are declared only on a device that has it.
std::string instances_for(std::string_view code);

}  // namespace copse::detail
