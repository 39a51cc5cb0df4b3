#include "support/input_file.hpp"

#include <unistd.h>
#include <zlib.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <system_error>
#include <utility>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "support/console.hpp"

namespace samples {

input_file::input_file(const std::string& path) : name_(path == "-" ? "stdin" : path) {
  if (path == "-") {
    static bool taken = false;
    if (std::exchange(taken, true)) {
      throw copse::file_error("only one input can come from stdin; name a file for the other");
    }
    stream_.reset(gzdopen(dup(STDIN_FILENO), "rb"));
  } else {
    std::error_code unknown;
    const std::uintmax_t size = std::filesystem::file_size(path, unknown);
    size_ = unknown ? 0 : size;
    stream_.reset(gzopen(path.c_str(), "rb"));
  }
  if (!stream_) {
    throw copse::file_error(fmt::format("{}: cannot open it: {}", name_, std::strerror(errno)));
  }
}

void input_file::closer::operator()(gzFile_s* stream) const noexcept {
  gzclose(stream);
  erase_progress();
}

std::size_t input_file::read(void* out, std::size_t bytes) {
  const std::size_t count = gzfread(out, 1, bytes, stream_.get());
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  if (status == Z_ERRNO) {
    throw copse::file_error(fmt::format("{}: cannot read it: {}", name_, std::strerror(errno)));
  }
  if (status != Z_OK) {
    throw copse::file_error(fmt::format("{}: the gzip data is {}", name_,
                                        status == Z_BUF_ERROR ? "cut short" : "damaged"));
  }
  report_progress();
  return count;
}

void input_file::report_progress() {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_report_ < std::chrono::milliseconds(500)) {
    return;
  }
  last_report_ = now;
  // Only the last part of the path, since a line that wraps cannot be erased.
  const std::string label = std::filesystem::path(name_).filename().string();
  if (size_ == 0) {
    show_progress(fmt::format("{:.60}: {} MB", label, gztell(stream_.get()) / 1'000'000));
  } else {
    const auto done = static_cast<std::uintmax_t>(gzoffset(stream_.get()));
    show_progress(fmt::format("{:.60}: {}%", label, done * 100 / size_));
  }
}

}  // namespace samples
