#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include <copse/context.hpp>

namespace cli {

/// A program's arguments. Declare them, then call `parse()`; what a variable holds beforehand is
/// its default. Every program has `--help` and `--device`.
class command_line {
 public:
  command_line(int argc, const char* const* argv, const std::string& description);
  ~command_line();

  /// A whole number in decimal, from `least` to `most`. `names` is such as "-k" or "-n,--nodes".
  template <std::unsigned_integral T>
  void option(const std::string& names, T& value, const std::string& help,
              std::type_identity_t<T> least = 0,
              std::type_identity_t<T> most = std::numeric_limits<T>::max()) {
    number(names, help, value, least, most,
           [&value](std::uint64_t given) { value = static_cast<T>(given); });
  }
  void option(const std::string& names, std::string& value, const std::string& help);
  /// One that may be given several times, each with one value.
  void repeated_option(const std::string& names, std::vector<std::string>& values,
                       const std::string& help);
  void choice(const std::string& names, std::string& value, const std::vector<std::string>& choices,
              const std::string& help);
  void flag(const std::string& names, bool& value, const std::string& help);
  /// `name` is in capitals, such as "KEYS".
  void positional(const std::string& name, std::string& value, const std::string& help);
  void optional_positional(const std::string& name, std::string& value, const std::string& help);

  /// Fills the variables. On `--help` or a bad argument, throws what `run` reports.
  void parse();
  /// Throws the same for arguments that do not go together.
  [[noreturn]] static void refuse(const std::string& cause);
  /// Whether an option or a positional was on the command line.
  [[nodiscard]] bool given(const std::string& name) const;

  /// The text of `--device`, or an empty string.
  [[nodiscard]] const std::string& device_selector() const;
  /// Opens the chosen device, and names it on stderr.
  [[nodiscard]] copse::context open_device() const;
  /// Says on stderr why a GPU stays idle, if one does. `open_device` calls it.
  void warn_of_fallback() const;

 private:
  friend int run(int argc, const char* const* argv, const char* description,
                 int (*program)(command_line&)) noexcept;
  void number(const std::string& names, const std::string& help, std::uint64_t initial,
              std::uint64_t least, std::uint64_t most, std::function<void(std::uint64_t)> store);

  // Hidden, because CLI11 takes longer to compile than any of the programs.
  struct parser;
  std::unique_ptr<parser> parser_;
};

/// The whole of `main`: gives the program's exit status. An exception, or output that could not be
/// written, becomes a message on stderr and status 1; a bad argument, status 2.
int run(int argc, const char* const* argv, const char* description,
        int (*program)(command_line&)) noexcept;

}  // namespace cli
