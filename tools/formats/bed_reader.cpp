#include "formats/bed_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <system_error>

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

bool is_interval(const bed_fields& fields) {
  const auto read = [](std::string_view field, double& value) {
    const auto [stop, fault] = std::from_chars(field.data(), field.data() + field.size(), value);
    return is_position(field) && fault == std::errc{} && stop == field.data() + field.size();
  };
  double start = 0;
  double end = 0;
  return read(fields[1], start) && read(fields[2], end) && start <= end;
}

/// Whether it has the form of "chr 1" or "scaffold 12".
bool is_numbered_name(std::string_view name) {
  constexpr std::array nouns{"CHR",  "CHROM",    "CHROMOSOME", "CONTIG", "CTG",      "GROUP", "LG",
                             "NODE", "SCAFFOLD", "SEGMENT",    "SEQ",    "SEQUENCE", "UNITIG"};
  const std::string word = to_upper(name.substr(0, name.find(' ')));
  return std::ranges::all_of(trimmed(name.substr(word.size())), is_digit) &&
         std::ranges::any_of(nouns, [&](const char* noun) { return word.ends_with(noun); });
}

/// A number after a space in the name could also be the start of the interval.
bed_fields record_fields(const bed_fields& first, std::string_view line, const place& where) {
  if (first[0].find(' ') == std::string_view::npos || is_numbered_name(first[0])) {
    return first;
  }
  const bed_fields by_both = split_fields(line, true);
  if (!is_interval(by_both)) {
    return first;
  }
  if (is_interval(first)) {
    where.fail(
        fmt::format("the line mixes spaces and tabs, so its chromosome could be {} or {}; "
                    "put tabs between all columns, and quotes round a name with spaces",
                    excerpt(by_both[0]), excerpt(first[0])));
  }
  return by_both;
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
/// headers, which must repeat the first or name a start and an end.
bool bed_reader::is_header(std::string_view line, std::string_view name, std::string_view start,
                           std::string_view end) {
  if (is_missing(start) || is_missing(end)) {
    return false;
  }
  if (!past_header_) {
    header_ = to_upper(trimmed(line));
    past_header_ = true;
    return true;
  }
  const auto has = [](std::string_view field, const char* word) {
    return to_upper(field).find(word) != std::string::npos;
  };
  return (start != end && to_upper(trimmed(line)) == header_) ||
         (std::ranges::none_of(name, is_digit) && has(start, "START") &&
          (has(end, "END") || has(end, "STOP")));
}

bool bed_reader::next(line_reader& lines, bed_record& record) {
  for (std::string_view line; lines.next(line);) {
    const bed_fields first = first_fields(line);
    const place where = lines.here();
    // Its position and a numeric ID would pass for a start and an end.
    if (line.starts_with("##fileformat=VCF")) {
      where.fail("the file is VCF; convert it to BED");
    }
    if (trimmed(line).empty() || first[0].starts_with('#') || starts_with_word(first[0], "TRACK") ||
        starts_with_word(first[0], "BROWSER")) {
      continue;
    }
    const auto [name, start, end] = record_fields(first, line, where);
    if (is_word(start) && is_word(end)) {
      // A record of GFF has a source and a type there, and then its position.
      if (has_position_after(end, line)) {
        where.fail("the file is GFF or GTF; convert it to BED");
      }
      if (is_header(line, name, start, end)) {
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
