#include "formats/bed_reader.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/core.h>

#include "formats/number.hpp"
#include "input/ascii.hpp"

namespace tools {

namespace {

using bed_fields = std::array<std::string_view, 3>;

/// Takes a field, and the spaces or the one tab after it. With `spaces_part`, spaces end it too.
std::string_view take_field(std::string_view& line, bool spaces_part) {
  const auto skip_spaces = [&] {
    while (line.starts_with(' ')) {
      line.remove_prefix(1);
    }
  };
  skip_spaces();
  std::size_t length = 0;
  while (length < line.size() && line[length] != '\t' && (line[length] != ' ' || !spaces_part)) {
    ++length;
  }
  const std::string_view field = unquoted(line.substr(0, length));
  line.remove_prefix(length);
  skip_spaces();
  line.remove_prefix(line.starts_with('\t') ? 1 : 0);
  return field;
}

bed_fields split_fields(std::string_view line, bool spaces_part) {
  return {take_field(line, spaces_part), take_field(line, spaces_part),
          take_field(line, spaces_part)};
}

bool is_position(std::string_view field) {
  return !field.empty() && is_digit(field[0]) && std::ranges::none_of(field, is_space);
}

/// Tabs alone separate them if that gives a record, so that a name may have spaces.
bed_fields first_fields(std::string_view line) {
  const bed_fields by_tabs = split_fields(line, false);
  if (is_position(by_tabs[1]) && is_position(by_tabs[2])) {
    return by_tabs;
  }
  const bed_fields by_both = split_fields(line, true);
  return by_tabs[2].empty() || (is_position(by_both[1]) && is_position(by_both[2])) ? by_both
                                                                                    : by_tabs;
}

bool is_word(std::string_view field) { return !field.empty() && is_letter(field[0]); }

bool starts_with_word(std::string_view field, std::string_view word) {
  return field.size() >= word.size() && to_upper(field[0]) == word[0] &&
         to_upper(field.substr(0, field.find(' '))) == word;
}

bool has_position_after(std::string_view field, std::string_view line) {
  const std::string_view rest = trimmed({field.end(), line.end()});
  return !rest.empty() && is_digit(rest[0]);
}

}  // namespace

/// The first line may name its columns in any way. Files that are joined with cat have more
/// headers.
bool bed_reader::is_header(std::string_view start, std::string_view end) {
  const std::string names = to_upper(start) + '\t' + to_upper(end);
  if (!past_header_) {
    header_ = names;
    past_header_ = true;
  }
  const auto has = [&](const char* word) { return names.find(word) != std::string::npos; };
  return names == header_ || (has("START") && (has("END") || has("STOP")));
}

bool bed_reader::next(line_reader& lines, bed_record& record) {
  for (std::string_view line; lines.next(line);) {
    const auto [name, start, end] = first_fields(line);
    const place where = lines.here();
    // Its position and a numeric ID would pass for a start and an end.
    if (line.starts_with("##fileformat=VCF")) {
      where.fail("the file is VCF; convert it to BED");
    }
    if (trimmed(line).empty() || name.starts_with('#') || starts_with_word(name, "TRACK") ||
        starts_with_word(name, "BROWSER")) {
      continue;
    }
    if (is_word(start) && is_word(end)) {
      // A record of GFF has a source and a type there, and then its position.
      if (has_position_after(end, line)) {
        where.fail("the file is GFF or GTF; convert it to BED");
      }
      if (is_header(start, end)) {
        continue;
      }
    }
    if (!past_header_) {
      past_header_ = true;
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
