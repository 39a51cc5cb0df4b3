#pragma once

// A table among the columns of a file, as docs/file-format.md describes it.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <copse/table.hpp>

#include "io/column_file.hpp"

namespace copse::detail {

/// Where one of a table's columns lies among the file's. Each part is followed by its nulls.
struct saved_field {
  std::string name;
  std::size_t values;
  std::optional<std::size_t> categories{};
};

struct saved_table {
  std::shared_ptr<const saved_columns> parts;
  std::vector<saved_field> fields;
};

/// Throws `file_error` unless the file is whole, holds a table, and has parts that fit each other.
/// It needs no device, and leaves the types and the values to `loaded_column`.
saved_table read_table(const std::filesystem::path& path);

/// On the device. Throws `usage_error` for a type or a value that cannot be.
column loaded_column(const context& device, const saved_table& file, const saved_field& field);

/// An ordered category must have each of its categories once.
void write_table(const std::filesystem::path& path, const table& whole);

}  // namespace copse::detail
