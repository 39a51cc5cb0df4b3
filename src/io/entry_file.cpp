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

}  // namespace

void write_entries(const std::filesystem::path& path, key_type type, saved_entries entries) {
  pack(entries.keys, type, entries.size);
  row position = 0;
  if (std::ranges::all_of(entries.rows, [&](row value) { return value == position++; })) {
    entries.rows.clear();
  }
  const entry_details details{type, entries.rows.empty() ? std::uint16_t{0} : has_rows};
  write_file(
      path,
      {.version = entries_version,
       .details = std::bit_cast<decltype(file_header::details)>(details),
       .count = entries.size},
      std::array{std::as_bytes(std::span(entries.keys)), std::as_bytes(std::span(entries.rows))});
}

saved_entries read_entries(const std::filesystem::path& path, key_type type) {
  file_reader file(path);
  if (file.header().version != entries_version) {
    file.refuse(
        "it is of another container: it holds typed columns, such as a dictionary's, and not an "
        "index's entries");
  }
  const auto details = std::bit_cast<entry_details>(file.header().details);
  if (!is_key(details.type) || (details.flags & ~has_rows) != 0) {
    file.refuse("it is damaged: its header has an impossible key type or flag");
  }
  if (details.type != type) {
    file.refuse(fmt::format("it has another key type: its keys are {}, but the index's are {}",
                            name_of(details.type), name_of(type)));
  }
  const std::size_t count = file.header().count;
  const std::size_t rows = (details.flags & has_rows) != 0 ? count : 0;
  file.expect_body(count * packed_bytes(type) + rows * sizeof(row));

  saved_entries entries{count, {}, std::vector<row>(rows)};
  entries.keys.reserve(count * bytes_of(type));
  entries.keys.resize(count * packed_bytes(type));
  file.read(entries.keys);
  file.read(std::as_writable_bytes(std::span(entries.rows)));
  file.check_body();
  if (std::ranges::count(entries.rows, npos) != 0) {
    file.refuse("it is damaged: one of its rows is npos");
  }
  unpack(entries.keys, type, entries.size);
  return entries;
}

}  // namespace copse::detail
