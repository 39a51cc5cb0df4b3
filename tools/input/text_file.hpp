#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "input/input_file.hpp"
#include "input/line_reader.hpp"
#include "parallel/buffer.hpp"

namespace tools {

/// A stretch of a text file.
struct text_chunk {
  [[nodiscard]] std::string_view text() const {
    return {bytes.data() + start, bytes.size() - start};
  }
  void prepend(std::string_view earlier);

  /// The text is from `start` on, and there is room before it.
  buffer<char> bytes;
  std::size_t start = 0;
  /// Where its bytes are in the file, if they are still to be read.
  std::optional<std::uint64_t> offset;
  std::uint64_t line_ends = 0;
  std::uint64_t lines_before = 0;
  bool starts_with_lf = false;
  bool ends_with_cr = false;
  bool is_last = false;
};

/// A text file in blocks. Its lines end in LF, CRLF or CR, or with the file. One that is binary,
/// UTF-16 or packed with anything but gzip is a `copse::file_error`.
class text_file {
 public:
  /// `limit` is the most bytes in a line.
  explicit text_file(const std::string& path, std::size_t limit = longest_line);

  [[nodiscard]] const std::string& name() const { return input_.name(); }
  /// Whether it is known to be too short for several threads.
  [[nodiscard]] bool is_short() const { return is_short_; }

  /// A look at the first `lines` or more, before any block is claimed. It is valid until the next.
  line_reader head(std::size_t lines);
  /// Leaves the lines up to this one out of the blocks.
  void skip_through(std::uint64_t line) { skipped_ = line; }

  /// A chunk becomes a block in three steps. `claim` takes the next bytes, of which there are at
  /// most `most`. `load` reads them if that is still to do, and many threads may call it at once.
  /// `cut` must be called in the order of the claims. It moves the text from `end` on to the next
  /// block; for 0, that is all of it.
  text_chunk claim(std::size_t most);
  void load(text_chunk& chunk) const;
  text_chunk cut(text_chunk chunk, std::size_t end);
  [[nodiscard]] line_reader lines_of(const text_chunk& block) const;

 private:
  input_file input_;
  std::size_t limit_;
  bool is_short_ = false;
  text_chunk head_;
  std::uint64_t skipped_ = 0;
  std::uint64_t claimed_ = 0;
  /// What has been cut off for the next block.
  text_chunk carried_;
  bool after_cr_ = false;
};

}  // namespace tools
