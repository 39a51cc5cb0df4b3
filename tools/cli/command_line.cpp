#include "cli/command_line.hpp"

#include <charconv>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <iostream>
#include <new>
#include <stdexcept>
#include <utility>

#include <unistd.h>
#include <CLI/CLI.hpp>
#include <copse/detail/first_run.hpp>

namespace cli {

struct command_line::parser {
  int argc = 0;
  const char* const* argv = nullptr;
  CLI::App app;
  std::string device;
};

command_line::command_line(int argc, const char* const* argv, const std::string& description)
    : parser_(std::make_unique<parser>()) {
  parser_->argc = argc;
  parser_->argv = argv;
  parser_->app.description(description);
  parser_->app.name(std::filesystem::path(argv[0]).filename().string());
  option("--device", parser_->device,
         "gpu, cpu, a number from copse-devices or part of a name (default: $COPSE_DEVICE, or the "
         "best)");
}

command_line::~command_line() = default;

void command_line::number(const std::string& names, const std::string& help, std::uint64_t initial,
                          std::uint64_t least, std::uint64_t most,
                          std::function<void(std::uint64_t)> store) {
  // CLI11's own conversion reads 010 as 8, and wraps -1 round.
  const auto convert = [=, store = std::move(store)](const std::string& text) {
    std::uint64_t value = 0;
    const char* const end = text.data() + text.size();
    const auto [stop, fault] = std::from_chars(text.data(), end, value);
    if (fault != std::errc{} || stop != end || value < least || value > most) {
      throw CLI::ValidationError(names, "'" + text + "' is not a whole number from " +
                                            std::to_string(least) + " to " + std::to_string(most));
    }
    store(value);
  };
  parser_->app.add_option_function<std::string>(names, convert, help)
      ->type_name("N")
      ->default_str(initial < least || initial == std::numeric_limits<std::uint64_t>::max()
                        ? ""
                        : std::to_string(initial));
}

void command_line::option(const std::string& names, std::string& value, const std::string& help) {
  parser_->app.add_option(names, value, help)->capture_default_str();
}

void command_line::repeated_option(const std::string& names, std::vector<std::string>& values,
                                   const std::string& help) {
  parser_->app
      .add_option_function<std::string>(
          names, [&values](const std::string& one) { values.push_back(one); }, help)
      ->trigger_on_parse();
}

void command_line::choice(const std::string& names, std::string& value,
                          const std::vector<std::string>& choices, const std::string& help) {
  parser_->app.add_option(names, value, help)->check(CLI::IsMember(choices))->capture_default_str();
}

void command_line::flag(const std::string& names, bool& value, const std::string& help) {
  parser_->app.add_flag(names, value, help);
}

void command_line::positional(const std::string& name, std::string& value,
                              const std::string& help) {
  parser_->app.add_option(name, value, help)->required();
}

void command_line::optional_positional(const std::string& name, std::string& value,
                                       const std::string& help) {
  option(name, value, help);
}

void command_line::parse() { parser_->app.parse(parser_->argc, parser_->argv); }

void command_line::refuse(const std::string& cause) { throw CLI::ValidationError(cause); }

bool command_line::given(const std::string& name) const { return parser_->app.count(name) != 0; }

const std::string& command_line::device_selector() const { return parser_->device; }

copse::context command_line::open_device() const {
  copse::context device(device_selector());
  std::fprintf(stderr, "device: %s\n", device.device().name.c_str());
  warn_of_fallback();
  return device;
}

void command_line::warn_of_fallback() const {
  if (const std::string warning = copse::fallback_warning(device_selector()); !warning.empty()) {
    std::fprintf(stderr, "warning: %s\n", warning.c_str());
  }
}

int run(int argc, const char* const* argv, const char* description,
        int (*program)(command_line&)) noexcept {
  if (isatty(STDERR_FILENO) != 0) {
    copse::detail::listen_for_compiling(
        [](const std::string& line) { std::fprintf(stderr, "%s\n", line.c_str()); });
  }
  try {
    command_line line(argc, argv, description);
    int status = 0;
    try {
      status = program(line);
    } catch (const CLI::ParseError& fault) {
      status = line.parser_->app.exit(fault) == 0 ? 0 : 2;
    }
    if (!std::cout.flush() || std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::runtime_error("cannot write the output");
    }
    return status;
  } catch (const std::bad_alloc&) {
    std::fputs("error: the host is out of memory\n", stderr);
  } catch (const std::exception& fault) {
    std::fprintf(stderr, "error: %s\n", fault.what());
  }
  return 1;
}

}  // namespace cli
