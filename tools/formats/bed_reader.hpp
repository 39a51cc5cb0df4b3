#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "formats/line_reader.hpp"

namespace tools {

/// Its views are valid until the next is read.
struct bed_record {
  std::string_view line;
  std::string_view chromosome;
  /// From 0, and without the end.
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// The records of a BED file, without its comments, `track` and `browser` lines, and header.
/// A malformed one is a `copse::file_error`.
class bed_reader {
 public:
  explicit bed_reader(const std::string& path) : lines_(path) {}

  /// Gives false at the end of the file.
  bool next(bed_record& record);

 private:
  line_reader lines_;
  bool past_header_ = false;
};

}  // namespace tools
