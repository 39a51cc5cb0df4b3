#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "formats/line_reader.hpp"
#include "formats/text_list.hpp"

namespace tools {

/// Some corpora are one line.
inline constexpr std::size_t longest_text_line = std::size_t{1} << 30U;

/// The words of a text file, split at ASCII white space.
class word_reader {
 public:
  explicit word_reader(const std::string& path) : lines_(path, longest_text_line) {}

  /// Replaces `words` by the next batch. Gives false at the end of the file.
  bool next(text_list& words);

 private:
  line_reader lines_;
  /// What is left of the last line.
  std::string_view rest_;
};

}  // namespace tools
