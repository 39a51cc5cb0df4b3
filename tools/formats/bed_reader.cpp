#include "formats/bed_reader.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include <fmt/core.h>

#include "formats/ascii.hpp"
#include "formats/number.hpp"

namespace tools {

namespace {

/// They are separated by tabs, or in a line without any, by spaces.
std::array<std::string_view, 3> first_fields(std::string_view line) {
  const char separator = line.find('\t') != std::string_view::npos ? '\t' : ' ';
  std::array<std::string_view, 3> fields;
  for (std::string_view& field : fields) {
    line = separator == ' ' ? trimmed(line) : line;
    const std::size_t length = std::min(line.find(separator), line.size());
    field = trimmed(line.substr(0, length));
    line.remove_prefix(std::min(length + 1, line.size()));
  }
  return fields;
}

bool has_position_after(std::string_view field, std::string_view line) {
  const std::string_view rest = trimmed({field.end(), line.end()});
  return !rest.empty() && is_digit(rest[0]);
}

}  // namespace

bool bed_reader::next(bed_record& record) {
  for (std::string_view line; lines_.next(line);) {
    const auto [name, start, end] = first_fields(line);
    const std::string first_word = to_upper(name.substr(0, name.find(' ')));
    const place where = lines_.here();
    // Its position and a numeric ID would pass for a start and an end.
    if (line.starts_with("##fileformat=VCF")) {
      where.fail("the file is VCF; convert it to BED");
    }
    const auto is_word = [](std::string_view field) {
      return !field.empty() && is_letter(field[0]);
    };
    if (trimmed(line).empty() || name.starts_with('#') || first_word == "TRACK" ||
        first_word == "BROWSER") {
      continue;
    }
    // A record of GFF has a source and a type there, and then its position.
    if (is_word(start) && is_word(end) && has_position_after(end, line)) {
      where.fail("the file is GFF or GTF; convert it to BED");
    }
    if (!std::exchange(past_header_, true) && is_word(start) && is_word(end)) {
      continue;
    }
    if (name.empty() || start.empty() || end.empty()) {
      where.reject(line, "is not BED: a chromosome, a start and an end, separated by tabs");
    }
    record = {line, name, parse_number<std::int64_t>(start, where),
              parse_number<std::int64_t>(end, where)};
    if (record.start < 0 || record.end < record.start ||
        record.end == std::numeric_limits<std::int64_t>::max()) {
      where.fail(fmt::format("the interval from {} to {} is reversed or out of range", start, end));
    }
    return true;
  }
  return false;
}

}  // namespace tools
