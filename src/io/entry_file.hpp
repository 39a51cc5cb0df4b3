#pragma once

#include <cstddef>
#include <filesystem>
#include <string_view>
#include <vector>

#include <copse/detail/type_name.hpp>
#include <copse/key.hpp>

#include "io/column_file.hpp"
#include "io/file_frame.hpp"

namespace copse::detail {

/// The content of an index's file, in the format of docs/file-format.md.
struct saved_entries {
  std::size_t size = 0;
  /// Laid out as the key type is in memory.
  std::vector<std::byte> keys;
  /// Empty if each row is its position.
  std::vector<row> rows;
};

/// Replaces the file atomically: in version 1, or with a `note` in version 2. Throws `file_error`.
void write_entries(const std::filesystem::path& path, key_type type, saved_entries entries,
                   std::string_view note = {});

/// Throws `file_error` unless the file is whole and holds keys of this type.
saved_entries read_entries(const std::filesystem::path& path, key_type type);

/// Whatever a whole file of any version holds.
saved_columns read_any_file(const std::filesystem::path& path);

}  // namespace copse::detail
