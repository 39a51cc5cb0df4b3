#include "io/entry_file.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

constexpr std::uint16_t has_rows = 1;

struct entry_details {
  key_type type;
  std::uint16_t flags;
};

saved_columns read_version_1(file_reader& file) {
  const auto [type, flags] = std::bit_cast<entry_details>(file.header().details);
  if (!is_key(type) || (flags & ~has_rows) != 0) {
    file.refuse("it is damaged: its header has an impossible key type or flag");
  }
  const std::size_t count = file.header().count;
  const std::size_t row_bytes = (flags & has_rows) != 0 ? count * sizeof(row) : 0;
  file.expect_body(count * packed_bytes(type) + row_bytes);

  saved_columns content{saved_container::entries, count, {{type, {}}}};
  std::vector<std::byte>& keys = content.columns[0].elements;
  keys.reserve(count * bytes_of(type));
  keys.resize(count * packed_bytes(type));
  file.read(keys);
  unpack(keys, type, count);
  if (row_bytes != 0) {
    content.columns.push_back({key_type_of<row>(), std::vector<std::byte>(row_bytes)});
    file.read(content.columns[1].elements);
  }
  file.check_body();
  return content;
}

std::span<const row> rows_in(const saved_columns& content) {
  if (content.columns.size() < 2) {
    return {};
  }
  return {reinterpret_cast<const row*>(content.columns[1].elements.data()), content.size};
}

saved_columns read_any_version(file_reader& file) {
  saved_columns content =
      file.header().version == entries_version ? read_version_1(file) : read_columns(file);
  const std::vector<saved_column>& columns = content.columns;
  if (content.container == saved_container::entries) {
    if (!is_key(columns[0].type) || columns.size() > 2 ||
        (columns.size() == 2 && columns[1].type != key_type_of<row>())) {
      file.refuse("it is damaged: its columns are not keys and rows");
    }
    if (std::ranges::count(rows_in(content), npos) != 0) {
      file.refuse("it is damaged: one of its rows is npos");
    }
  }
  return content;
}

}  // namespace

void write_entries(const std::filesystem::path& path, key_type type, saved_entries entries,
                   std::string_view note) {
  row position = 0;
  if (std::ranges::all_of(entries.rows, [&](row value) { return value == position++; })) {
    entries.rows.clear();
  }
  const auto rows = std::as_bytes(std::span(entries.rows));
  if (!note.empty()) {
    saved_columns content{saved_container::entries, entries.size, {}};
    content.columns.push_back({type, std::move(entries.keys), {}, std::string(note)});
    if (!rows.empty()) {
      content.columns.push_back({key_type_of<row>(), {rows.begin(), rows.end()}});
    }
    return write_columns(path, std::move(content));
  }
  pack(entries.keys, type, entries.size);
  const entry_details details{type, entries.rows.empty() ? std::uint16_t{0} : has_rows};
  write_file(path,
             {.version = entries_version,
              .details = std::bit_cast<decltype(file_header::details)>(details),
              .count = entries.size},
             std::array{std::as_bytes(std::span(entries.keys)), rows});
}

saved_entries read_entries(const std::filesystem::path& path, key_type type) {
  file_reader file(path);
  if (is_of_container(file, saved_container::column_entries)) {
    file.refuse(other_keys_reason);
  }
  if (file.header().version != entries_version &&
      !is_of_container(file, saved_container::entries)) {
    file.refuse(fmt::format("it is of another container: it holds {}, and not an index's entries",
                            content_of(container_of(file))));
  }
  saved_columns content = read_any_version(file);
  saved_column& keys = content.columns[0];
  if (keys.type != type) {
    file.refuse(fmt::format("it has another key type: its keys are {}, but the index's are {}",
                            name_of(keys.type), name_of(type)));
  }
  const std::span<const row> rows = rows_in(content);
  return {content.size, std::move(keys.elements), {rows.begin(), rows.end()}};
}

saved_columns read_any_file(const std::filesystem::path& path) {
  file_reader file(path);
  return read_any_version(file);
}

}  // namespace copse::detail
