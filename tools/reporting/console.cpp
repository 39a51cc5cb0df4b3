#include "reporting/console.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include <fmt/core.h>

namespace tools {

namespace {
std::atomic<bool> progress_shown = false;
std::chrono::duration<double> writing_time{};
}  // namespace

void write_output(std::string_view text) {
  if (text.empty()) {
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  if (progress_shown && isatty(STDOUT_FILENO) != 0) {
    erase_progress();
  }
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the output");
  }
  writing_time += std::chrono::steady_clock::now() - start;
}

std::chrono::duration<double> time_writing() { return writing_time; }

void write_note(std::string_view text) {
  erase_progress();
  fmt::print(stderr, "{}\n", text);
}

void show_progress(std::string_view text) {
  if (isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "\r{}\033[K", text);
    progress_shown = true;
  }
}

void erase_progress() noexcept {
  if (progress_shown.exchange(false)) {
    std::fputs("\r\033[K", stderr);
  }
}

}  // namespace tools
