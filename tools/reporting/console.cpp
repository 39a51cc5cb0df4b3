#include "reporting/console.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <mutex>
#include <system_error>

#include <fmt/core.h>

namespace tools {

namespace {

std::atomic<bool> progress_shown = false;

/// Adds up the time in which at least one of these lives.
class writing_timer {
 public:
  writing_timer() {
    const std::lock_guard lock(mutex_);
    since_ = writers_++ == 0 ? std::chrono::steady_clock::now() : since_;
  }
  writing_timer(const writing_timer&) = delete;
  writing_timer& operator=(const writing_timer&) = delete;
  ~writing_timer() {
    const std::lock_guard lock(mutex_);
    if (--writers_ == 0) {
      total += std::chrono::steady_clock::now() - since_;
    }
  }

  static inline std::chrono::duration<double> total{};

 private:
  static inline std::mutex mutex_;
  static inline std::size_t writers_ = 0;
  static inline std::chrono::steady_clock::time_point since_;
};

[[noreturn]] void fail_to_write() {
  throw std::system_error(errno, std::generic_category(), "cannot write the output");
}

void write_all_at(std::uint64_t offset, std::string_view text) {
  for (std::size_t done = 0; done < text.size();) {
    const ssize_t count = pwrite(STDOUT_FILENO, text.data() + done, text.size() - done,
                                 static_cast<off_t>(offset + done));
    if (count < 0) {
      fail_to_write();
    }
    done += static_cast<std::size_t>(count);
  }
}

}  // namespace

void write_output(std::string_view text) {
  if (text.empty()) {
    return;
  }
  const writing_timer timed;
  if (progress_shown && isatty(STDOUT_FILENO) != 0) {
    erase_progress();
  }
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail_to_write();
  }
}

std::optional<std::uint64_t> reserve_output(std::size_t bytes) {
  // Writing a shorter text takes no longer than the system calls that would reserve its place.
  constexpr std::size_t least_bytes = std::size_t{1} << 17U;
  struct stat file {};
  const auto length = static_cast<off_t>(bytes);
  if (bytes < least_bytes || fstat(STDOUT_FILENO, &file) != 0 || !S_ISREG(file.st_mode) ||
      (fcntl(STDOUT_FILENO, F_GETFL) & O_APPEND) != 0) {
    return std::nullopt;
  }
  // One call, so that it also holds against other processes with the same stdout.
  const off_t end = lseek(STDOUT_FILENO, length, SEEK_CUR);
  return end < length ? std::nullopt : std::optional<std::uint64_t>(end - length);
}

void write_output_at(std::uint64_t offset, std::string_view text) {
  const writing_timer timed;
  // Linux lets one thread at a time write to a file, and getting new pages can be most of that
  // work. Reading ahead gets them outside the lock, but only within the file's size, and only so
  // many in one call.
  constexpr std::size_t step = std::size_t{1} << 17U;
  const std::size_t last = text.size() - 1;
  write_all_at(offset + last, text.substr(last));
  for (std::size_t done = 0; done < last; done += step) {
    posix_fadvise(STDOUT_FILENO, static_cast<off_t>(offset + done), step, POSIX_FADV_WILLNEED);
  }
  write_all_at(offset, text.substr(0, last));
}

std::chrono::duration<double> time_writing() { return writing_timer::total; }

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
