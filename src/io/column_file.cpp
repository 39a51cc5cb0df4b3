#include "io/column_file.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

// Far above any file, and low enough that a column's size cannot overflow a sum.
constexpr std::uint64_t most_characters = std::uint64_t{1} << 47;

struct column_details {
  saved_container container;
  std::uint16_t columns;
};

struct column_heading {
  key_type type;
  std::uint16_t note_bytes;
  /// Only of a table's columns.
  std::uint32_t size;
  std::uint64_t characters;
};
static_assert(sizeof(column_heading) == 16);

std::size_t elements_of(key_type type, std::size_t rows) { return rows + (is_text(type) ? 1 : 0); }

bool is_possible(const column_heading& heading, bool of_table) {
  return heading.size <= (of_table ? max_entries : 0) &&
         (is_text(heading.type) ? heading.characters <= most_characters
                                : is_key(heading.type) && heading.characters == 0);
}

bool has_sound_offsets(const saved_column& text) {
  std::uint64_t last = 0;
  for (std::size_t at = 0; at < text.elements.size(); at += sizeof(last)) {
    const std::uint64_t before = last;
    std::memcpy(&last, &text.elements[at], sizeof(last));
    if (last < before || (at == 0 && last != 0)) {
      return false;
    }
  }
  return last == text.characters.size();
}

std::string names_of(std::span<const key_type> types) {
  std::vector<std::string> names;
  for (const key_type type : types) {
    names.push_back(name_of(type));
  }
  return fmt::format("({})", fmt::join(names, ", "));
}

}  // namespace

std::string_view content_of(saved_container container) {
  return has_entries(container)                     ? "an index's entries"
         : has_intervals(container)                 ? "intervals"
         : container == saved_container::dictionary ? "a dictionary"
         : container == saved_container::table      ? "a table"
                                                    : "points";
}

std::size_t saved_column::size() const noexcept {
  return elements.size() / bytes_of(type) - (is_text(type) ? 1 : 0);
}

void write_columns(const std::filesystem::path& path, saved_columns content) {
  const bool of_table = is_laid_out_as_table(content.container);
  std::vector<column_heading> headings;
  for (saved_column& one : content.columns) {
    const std::size_t size = of_table ? one.size() : content.size;
    pack(one.elements, one.type, elements_of(one.type, size));
    one.note.resize(std::min<std::size_t>(one.note.size(), UINT16_MAX));
    headings.push_back({one.type, static_cast<std::uint16_t>(one.note.size()),
                        static_cast<std::uint32_t>(of_table ? size : 0), one.characters.size()});
  }
  std::vector body{std::as_bytes(std::span(headings))};
  for (const saved_column& one : content.columns) {
    body.insert(body.end(), {std::as_bytes(std::span(one.note)), one.elements, one.characters});
  }
  const column_details details{content.container,
                               static_cast<std::uint16_t>(of_table ? 0 : headings.size())};
  write_file(path,
             {.version = columns_version,
              .details = std::bit_cast<decltype(file_header::details)>(details),
              .count = of_table ? headings.size() : content.size},
             body);
}

bool is_of_container(const file_reader& file, saved_container container) {
  return file.header().version == columns_version &&
         std::bit_cast<column_details>(file.header().details).container == container;
}

saved_container container_of(const file_reader& file) {
  const saved_container named = std::bit_cast<column_details>(file.header().details).container;
  if (named < saved_container::dictionary || named > saved_container::half_open_column_intervals) {
    file.refuse("it is of another container: it holds one of a later release");
  }
  return named;
}

saved_columns read_columns(file_reader& file) {
  const auto details = std::bit_cast<column_details>(file.header().details);
  const saved_container container = container_of(file);
  // A table may have more columns than the details can count.
  const bool of_table = is_laid_out_as_table(container);
  const std::size_t columns = of_table ? file.header().count : details.columns;
  file.expect_at_least(columns * sizeof(column_heading));
  std::vector<column_heading> headings(columns);
  file.read(std::as_writable_bytes(std::span(headings)));
  if (headings.empty() || (of_table && details.columns != 0) ||
      !std::ranges::all_of(headings, [&](const auto& one) { return is_possible(one, of_table); })) {
    file.refuse("it is damaged: it has no columns, or one of an impossible type or size");
  }

  saved_columns content{container, of_table ? 0 : file.header().count, {}};
  std::uint64_t bytes = 0;
  for (const column_heading& heading : headings) {
    bytes += sizeof(heading) + heading.note_bytes + heading.characters +
             elements_of(heading.type, content.size + heading.size) * packed_bytes(heading.type);
    file.expect_at_least(bytes);
  }
  file.expect_body(bytes);
  for (const column_heading& heading : headings) {
    const std::size_t count = elements_of(heading.type, content.size + heading.size);
    saved_column& one = content.columns.emplace_back(saved_column{heading.type, {}});
    one.elements.reserve(count * bytes_of(one.type));
    one.elements.resize(count * packed_bytes(one.type));
    one.characters.resize(heading.characters);
    one.note.resize(heading.note_bytes);
    file.read(std::as_writable_bytes(std::span(one.note)));
    file.read(one.elements);
    file.read(one.characters);
    unpack(one.elements, one.type, count);
  }
  file.check_body();
  for (const saved_column& one : content.columns) {
    if (is_text(one.type) && !has_sound_offsets(one)) {
      file.refuse("it is damaged: the offsets of its strings do not rise from zero to their bytes");
    }
  }
  return content;
}

saved_columns read_columns(const std::filesystem::path& path,
                           std::initializer_list<saved_container> containers,
                           std::span<const key_type> types) {
  file_reader file(path);
  const auto holds = [&](saved_container one) { return is_of_container(file, one); };
  if (file.header().version != columns_version || holds(saved_container::entries)) {
    file.refuse("it is of another container: it holds an index's entries");
  }
  saved_columns content = read_columns(file);
  if (std::ranges::none_of(containers, holds)) {
    if (has_intervals(content.container) && std::ranges::any_of(containers, has_intervals)) {
      file.refuse(other_keys_reason);
    }
    file.refuse(
        fmt::format("it is of another container: it holds {}", content_of(content.container)));
  }
  std::vector<key_type> found;
  for (const saved_column& one : content.columns) {
    found.push_back(one.type);
  }
  if (!std::ranges::equal(found, types)) {
    file.refuse(fmt::format("it has another key type: its columns are {}, but {} were asked for",
                            names_of(found), names_of(types)));
  }
  return content;
}

}  // namespace copse::detail
