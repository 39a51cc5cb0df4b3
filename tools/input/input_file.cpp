#include "input/input_file.hpp"

#include <poll.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <new>
#include <system_error>
#include <utility>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "reporting/console.hpp"

namespace tools {

namespace {

constexpr std::size_t input_buffer_bytes = std::size_t{1} << 16;
constexpr std::array<unsigned char, 2> gzip_magic{0x1f, 0x8b};
constexpr std::array<unsigned char, 2> bgzip_field{'B', 'C'};

}  // namespace

input_file::input_file(const std::string& path)
    : name_(path == "-" ? "stdin" : path), buffer_(input_buffer_bytes) {
  if (path == "-") {
    static bool taken = false;
    if (std::exchange(taken, true)) {
      throw copse::file_error("only one input can come from stdin; name a file for the other");
    }
    file_.reset(fdopen(dup(STDIN_FILENO), "rb"));
  } else {
    std::error_code unknown;
    const std::uintmax_t size = std::filesystem::file_size(path, unknown);
    size_ = unknown ? 0 : size;
    file_.reset(std::fopen(path.c_str(), "rb"));
  }
  if (!file_) {
    fail(fmt::format("cannot open it: {}", std::strerror(errno)));
  }
}

void input_file::closer::operator()(std::FILE* file) const noexcept {
  static_cast<void>(std::fclose(file));
  erase_progress();
}

void input_file::closer::operator()(z_stream_s* stream) const noexcept {
  inflateEnd(stream);
  delete stream;
}

void input_file::closer::operator()(gz_header_s* header) const noexcept { delete header; }

void input_file::start_member() {
  extra_ = {};
  member_.reset(new gz_header{});
  member_->extra = extra_.data();
  member_->extra_max = static_cast<uInt>(extra_.size());
  inflateGetHeader(gzip_.get(), member_.get());
}

void input_file::fail(std::string_view cause) const {
  throw copse::file_error(fmt::format("{}: {}", name_, cause));
}

bool input_file::fill() {
  if (pending_.empty() && !has_ended_) {
    // A pipe may give a single byte, which does not show whether the file is gzipped.
    const std::size_t least = done_ == 0 ? gzip_magic.size() : 1;
    std::size_t size = 0;
    while (size < least && !has_ended_) {
      const ssize_t count = ::read(fileno(file_.get()), &buffer_[size], buffer_.size() - size);
      if (count < 0 && errno != EINTR) {
        fail(fmt::format("cannot read it: {}", std::strerror(errno)));
      }
      has_ended_ = count == 0;
      size += static_cast<std::size_t>(std::max<ssize_t>(count, 0));
    }
    pending_ = std::span(buffer_).first(size);
    if (done_ == 0 && pending_.size() >= 2 && std::ranges::equal(pending_.first(2), gzip_magic)) {
      gzip_.reset(new z_stream{});
      if (inflateInit2(gzip_.get(), MAX_WBITS + 16) != Z_OK) {  // 16 asks for the gzip wrapper.
        throw std::bad_alloc();
      }
    }
    done_ += pending_.size();
  }
  return !pending_.empty();
}

bool input_file::await_bytes(deadline latest) const {
  if (!latest || !pending_.empty() || has_ended_) {
    return true;
  }
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(*latest - std::chrono::steady_clock::now());
  pollfd watched{fileno(file_.get()), POLLIN, 0};
  return poll(&watched, 1, static_cast<int>(std::max<std::int64_t>(left.count(), 0))) != 0;
}

std::size_t input_file::copy_some(std::span<unsigned char> out) {
  const std::size_t count = std::min(out.size(), pending_.size());
  std::ranges::copy(pending_.first(count), out.begin());
  pending_ = pending_.subspan(count);
  return count;
}

std::size_t input_file::inflate_some(std::span<unsigned char> out) {
  z_stream& stream = *gzip_;
  if (stream.total_in == 0 && pending_.front() == 0) {
    // Archivers pad with zeros after a member.
    pending_ = {std::ranges::find_if(pending_, [](auto byte) { return byte != 0; }),
                pending_.end()};
    return 0;
  }
  for (std::size_t at = stream.total_in, i = 0; at < 2 && i < pending_.size(); ++at, ++i) {
    if (pending_[i] != gzip_magic[at]) {
      fail("the gzip data is followed by bytes that are not gzip; compress the file as a whole");
    }
  }
  if (stream.total_in == 0) {
    start_member();
  }
  stream.next_in = pending_.data();
  stream.avail_in = static_cast<uInt>(pending_.size());
  stream.next_out = out.data();
  stream.avail_out = static_cast<uInt>(std::min(out.size(), input_buffer_bytes));
  const int status = inflate(&stream, Z_NO_FLUSH);
  pending_ = pending_.last(stream.avail_in);
  const auto count = static_cast<std::size_t>(stream.next_out - out.data());
  if (status == Z_STREAM_END) {
    lacks_last_member_ = extra_ == bgzip_field && stream.total_out != 0;
    inflateReset(&stream);  // Which clears `total_in`.
  } else if (status != Z_OK) {
    fail("the gzip data is damaged");
  }
  return count;
}

std::size_t input_file::read_new(std::span<unsigned char> out, deadline latest) {
  std::span rest = out;
  while (!rest.empty() && await_bytes(latest) && fill()) {
    rest = rest.subspan(gzip_ ? inflate_some(rest) : copy_some(rest));
  }
  if (!rest.empty() && has_ended_ && gzip_ && (gzip_->total_in != 0 || lacks_last_member_)) {
    fail("the gzip data is cut short");
  }
  return out.size() - rest.size();
}

std::string_view input_file::peek(std::size_t bytes) {
  if (const std::size_t known = peeked_.size(); known < bytes) {
    peeked_.resize(bytes);
    peeked_.resize(known +
                   read_new({reinterpret_cast<unsigned char*>(&peeked_[known]), bytes - known}));
  }
  return std::string_view(peeked_).substr(0, bytes);
}

std::size_t input_file::read(char* out, std::size_t bytes, deadline latest) {
  const std::size_t known = peeked_.copy(out, bytes, peeked_and_read_);
  peeked_and_read_ += known;
  return known + read_new({reinterpret_cast<unsigned char*>(out + known), bytes - known}, latest);
}

std::optional<std::uint64_t> input_file::size_if_seekable() const {
  // A file that the system makes up as it is read claims another size than it has.
  const bool size_holds = has_ended_ ? done_ == size_ : done_ <= size_;
  return !gzip_ && size_ != 0 && size_holds ? std::optional(size_) : std::nullopt;
}

void input_file::read_at(std::uint64_t offset, char* out, std::size_t bytes) const {
  for (std::size_t done = 0; done < bytes;) {
    const ssize_t count =
        pread(fileno(file_.get()), out + done, bytes - done, static_cast<off_t>(offset + done));
    if (count <= 0) {
      fail(fmt::format("cannot read it: {}", count == 0 ? "it has shrunk" : std::strerror(errno)));
    }
    done += static_cast<std::size_t>(count);
  }
}

void input_file::report_progress(std::uint64_t text_bytes) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_report_ < std::chrono::milliseconds(500)) {
    return;
  }
  last_report_ = now;
  // Only the last part of the path, since a line that wraps cannot be erased.
  const std::string label = std::filesystem::path(name_).filename().string();
  if (size_ == 0) {
    show_progress(fmt::format("{:.60}: {} MB", label, done_ / 1'000'000));
  } else {
    show_progress(fmt::format("{:.60}: {}%", label, (gzip_ ? done_ : text_bytes) * 100 / size_));
  }
}

}  // namespace tools
