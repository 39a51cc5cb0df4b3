#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <copse/detail/type_name.hpp>

#include "io/file_frame.hpp"

namespace copse::detail {

/// The values are part of the file format.
enum class saved_container : std::uint16_t {
  dictionary = 1,
  closed_intervals,
  half_open_intervals,
  /// Keys, and rows unless each is its position.
  entries,
  /// Its columns have lengths of their own. See table_layout.hpp.
  table,
  /// See point_file.hpp.
  points,
  /// These three are laid out as a table is. See index_file.hpp.
  column_entries,
  closed_column_intervals,
  half_open_column_intervals
};

constexpr bool is_laid_out_as_table(saved_container container) {
  return container == saved_container::table || container >= saved_container::column_entries;
}

constexpr bool has_entries(saved_container container) {
  return container == saved_container::entries || container == saved_container::column_entries;
}

constexpr bool has_half_open_intervals(saved_container container) {
  return container == saved_container::half_open_intervals ||
         container == saved_container::half_open_column_intervals;
}

constexpr bool has_intervals(saved_container container) {
  return has_half_open_intervals(container) || container == saved_container::closed_intervals ||
         container == saved_container::closed_column_intervals;
}

/// For messages, such as "a dictionary".
std::string_view content_of(saved_container container);

/// Why a container of numbers cannot load the file of an index of other keys.
inline constexpr const char* other_keys_reason =
    "it has another key type: its keys are strings, ordered categories or more than two numbers, "
    "which only a sorted_index or an interval_index of such keys can load";

struct saved_column {
  key_type type;
  /// Laid out as in memory. For strings, the offsets, from zero to the number of characters.
  std::vector<std::byte> elements;
  std::vector<std::byte> characters{};
  /// The type that the elements stand for, if it is not their own. See type_notes.hpp.
  std::string note{};

  [[nodiscard]] std::size_t size() const noexcept;
};

/// The content of a file in version 2 of the format of docs/file-format.md.
struct saved_columns {
  saved_container container;
  /// That of each column, or zero if it is laid out as a table.
  std::size_t size = 0;
  std::vector<saved_column> columns;
};

/// Replaces the file atomically. Throws `file_error`.
void write_columns(const std::filesystem::path& path, saved_columns content);

/// What a file of version 2 says that it is of. Throws `file_error` if this release lacks that.
saved_container container_of(const file_reader& file);

/// Whether it has version 2, and says that it is of this container.
bool is_of_container(const file_reader& file, saved_container container);

/// The rest of a file of version 2. Throws `file_error` unless it is whole.
saved_columns read_columns(file_reader& file);

/// Throws `file_error` unless the file is whole, is of one of these containers and has columns of
/// these types.
saved_columns read_columns(const std::filesystem::path& path,
                           std::initializer_list<saved_container> containers,
                           std::span<const key_type> types);

}  // namespace copse::detail
