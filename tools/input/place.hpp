#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tools {

/// A line of an input file, to blame for a fault.
struct place {
  std::string_view file;
  std::uint64_t line = 0;

  /// Throws `copse::file_error`: "file:line: cause".
  [[noreturn]] void fail(std::string_view cause) const;
  /// The same for a value: "file:line: "text" cause".
  [[noreturn]] void reject(std::string_view text, std::string_view cause) const;
};

/// Text from a file, made fit for a message: in quotes, cut short, and with escapes for what would
/// be invisible or would steer a terminal.
std::string excerpt(std::string_view text);

}  // namespace tools
