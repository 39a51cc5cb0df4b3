#include "input/text_file.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include <fmt/core.h>

namespace tools {

namespace {

// A smaller block is parsed in less time than it takes to call the device.
constexpr std::size_t least_chunk = std::size_t{1} << 18U;
// A file is cut into at least this many blocks if it is long enough, so that every core gets one.
constexpr std::size_t least_chunks = 32;
// Room for the end of the chunk before, so that nothing else must move.
constexpr std::size_t room_before = std::size_t{1} << 16U;
// A slow pipe gives a short or empty chunk after this time. What has come is then parsed, and no
// thread goes on waiting for input after another has failed.
constexpr std::chrono::milliseconds longest_wait{200};

struct archive_kind {
  std::string_view name;
  std::string_view magic;
  std::string_view command;
};

constexpr std::array archive_kinds{
    archive_kind{"bzip2", "BZh", "bzip2 -dk"}, archive_kind{"xz", "\xFD\x37zXZ", "xz -dk"},
    archive_kind{"zstd", "\x28\xB5\x2F\xFD", "zstd -d"}, archive_kind{"zip", "PK\3\4", "unzip"}};

void refuse_binary(std::string_view first_line, const place& where) {
  for (const auto& [name, magic, command] : archive_kinds) {
    // Text could start as bzip2 does, but would not go on with its first block's mark.
    if (first_line.starts_with(magic) && (name != "bzip2" || first_line.find("1AY&SY") == 4)) {
      where.fail(
          fmt::format("the file is binary, packed with {}; unpack it with `{} FILE`, or use gzip",
                      name, command));
    }
  }
  if (first_line.starts_with("\xFF\xFE") || first_line.starts_with("\xFE\xFF")) {
    where.fail("the text is UTF-16; save it as UTF-8");
  }
  if (first_line.find('\0') != std::string_view::npos) {
    where.fail("the file is binary, where text is expected");
  }
}

std::uint64_t count_line_ends(std::string_view text) {
  // Counting in bytes lets the compiler take a whole vector of them at a time.
  constexpr std::size_t run = 240;
  std::uint64_t total = 0;
  for (; text.size() >= run; text.remove_prefix(run)) {
    std::uint8_t count = 0;
    for (std::size_t i = 0; i < run; ++i) {
      count = static_cast<std::uint8_t>(count + (text[i] == '\n' ? 1 : 0));
    }
    total += count;
  }
  return total + static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
}

/// Turns CRLF and CR into LF, and counts them.
void unify_line_ends(text_chunk& chunk) {
  std::string_view rest = chunk.text();
  chunk.starts_with_lf = rest.starts_with('\n');
  chunk.ends_with_cr = rest.ends_with('\r');
  if (const std::size_t first = rest.find('\r'); first != std::string_view::npos) {
    char* out = chunk.bytes.data() + chunk.start + first;
    for (rest.remove_prefix(first); !rest.empty();) {
      rest.remove_prefix(rest.starts_with("\r\n") ? 2 : 1);
      const std::size_t length = std::min(rest.find('\r'), rest.size());
      *out++ = '\n';
      std::char_traits<char>::move(out, rest.data(), length);
      out += length;
      rest.remove_prefix(length);
    }
    chunk.bytes.resize(static_cast<std::size_t>(out - chunk.bytes.data()));
  }
  chunk.line_ends = count_line_ends(chunk.text());
}

void end_last_line(text_chunk& chunk) {
  if (!chunk.text().empty() && !chunk.text().ends_with('\n')) {
    chunk.bytes.push_back('\n');
  }
}

}  // namespace

void text_chunk::prepend(std::string_view earlier) {
  if (earlier.size() > start) {
    buffer<char> moved;
    moved.reserve(earlier.size() + text().size() + 1);
    moved.resize(earlier.size());
    moved.append(text());
    bytes = std::move(moved);
    start = earlier.size();
  }
  start -= earlier.size();
  std::ranges::copy(earlier, bytes.data() + start);
}

text_file::text_file(const std::string& path, std::size_t limit) : input_(path), limit_(limit) {
  const std::string_view start = input_.peek(least_chunk);
  is_short_ = start.size() < least_chunk;
  refuse_binary(start.substr(0, start.find_first_of("\r\n")), {name(), 1});
}

line_reader text_file::head(std::size_t lines) {
  for (std::size_t size = least_chunk;; size *= 2) {
    head_.bytes.clear();
    head_.bytes.append(input_.peek(size));
    head_.is_last = head_.bytes.size() < size;
    unify_line_ends(head_);
    const std::size_t whole = head_.text().rfind('\n') + 1;
    if (head_.is_last || head_.bytes.size() - whole > limit_) {
      end_last_line(head_);
      return lines_of(head_);
    }
    if (head_.line_ends >= lines) {
      head_.bytes.resize(whole);
      return lines_of(head_);
    }
  }
}

text_chunk text_file::claim(std::size_t most) {
  const std::optional<std::uint64_t> total = input_.size_if_seekable();
  const std::size_t wanted =
      std::clamp<std::size_t>(std::max(total.value_or(claimed_) / least_chunks, least_chunk), 1,
                              std::max<std::size_t>(most, 1));
  text_chunk chunk;
  chunk.start = room_before;
  chunk.bytes.reserve(room_before + wanted + 1);
  std::size_t size = 0;
  if (total) {
    chunk.offset = claimed_;
    size = std::min(wanted, *total - claimed_);
  } else {
    size = input_.read(chunk.bytes.data() + room_before, wanted,
                       std::chrono::steady_clock::now() + longest_wait);
  }
  chunk.bytes.resize(room_before + size);
  chunk.is_last = size < wanted && (total || input_.has_ended());
  claimed_ += size;
  input_.report_progress(claimed_);
  return chunk;
}

void text_file::load(text_chunk& chunk) const {
  if (chunk.offset) {
    input_.read_at(*chunk.offset, chunk.bytes.data() + chunk.start, chunk.text().size());
  }
  unify_line_ends(chunk);
}

text_chunk text_file::cut(text_chunk chunk, std::size_t end) {
  if (chunk.text().empty() && !chunk.is_last) {
    return {};
  }
  if (std::exchange(after_cr_, chunk.ends_with_cr) && chunk.starts_with_lf) {
    ++chunk.start;
    --chunk.line_ends;
    end -= end == 0 ? 0 : 1;
  }
  // No record is that long, and the parser will say so.
  const bool takes_all = chunk.is_last || (end == 0 && carried_.text().size() > 4 * limit_);
  if (end == 0 && !takes_all) {
    carried_.bytes.append(chunk.text());
    carried_.line_ends += chunk.line_ends;
    return {};
  }
  end = takes_all ? chunk.text().size() : end;
  text_chunk next;
  next.bytes.append(chunk.text().substr(end));
  next.line_ends = count_line_ends(next.text());
  next.lines_before = carried_.lines_before + carried_.line_ends + chunk.line_ends - next.line_ends;
  chunk.bytes.resize(chunk.start + end);
  chunk.prepend(carried_.text());
  chunk.lines_before = carried_.lines_before;
  carried_ = std::move(next);
  if (takes_all) {
    end_last_line(chunk);
  }
  return chunk;
}

line_reader text_file::lines_of(const text_chunk& block) const {
  line_reader lines(name(), {block.text(), block.lines_before}, limit_, block.is_last);
  for (std::string_view line; lines.here().line < skipped_ && lines.next(line);) {
  }
  return lines;
}

}  // namespace tools
