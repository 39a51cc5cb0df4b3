#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <span>
#include <string>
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
  points
};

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
  /// That of each column, or zero for a table.
  std::size_t size = 0;
  std::vector<saved_column> columns;
};

/// Replaces the file atomically. Throws `file_error`.
void write_columns(const std::filesystem::path& path, saved_columns content);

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
