#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "input/line_reader.hpp"
#include "parallel/block_flow.hpp"

namespace tools {

struct bed_record {
  std::string_view line;
  std::string_view chromosome;
  /// From 0, and without the end.
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// The records of a BED file, without its comments, `track` and `browser` lines, and headers.
/// A malformed one is a `copse::file_error`.
class bed_reader {
 public:
  /// Under these, many threads may read the file's blocks at once.
  [[nodiscard]] block_rules rules() const {
    return {.is_settled = [this] { return past_header_; }};
  }

  /// Gives false at the end of the lines.
  bool next(line_reader& lines, bed_record& record);

 private:
  bool is_header(std::string_view line, std::string_view name, std::string_view start,
                 std::string_view end);

  bool past_header_ = false;
  /// The first line in capitals, if it is a header.
  std::string header_;
};

}  // namespace tools
