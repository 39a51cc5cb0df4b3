#pragma once

// Where a table's columns lie among the parts of its file, as docs/file-format.md describes it.

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/column_file.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {

/// The notes of the parts whose elements are not a column's values.
inline constexpr std::string_view null_note = "null";
inline constexpr std::string_view category_note = "category";
inline constexpr std::string_view ordered_note = "ordered category";

inline bool is_of_codes(const saved_column& part) {
  return part.note == category_note || part.note == ordered_note;
}

inline std::size_t null_words_for(std::size_t rows) { return divide_up(rows, 32); }

/// The positions of a column's parts. Each is followed by its nulls.
struct saved_field {
  std::string name;
  std::size_t values;
  std::optional<std::size_t> categories{};
};

struct saved_table {
  std::shared_ptr<const saved_columns> parts;
  std::vector<saved_field> fields;
};

/// Nothing unless the parts fit each other.
std::optional<std::vector<saved_field>> fields_of(const saved_columns& content);

/// Throws `file_error` unless the file is whole, holds a table, and has parts that fit each other.
/// It needs no device, and leaves the types and the values unchecked.
saved_table read_table(const std::filesystem::path& path);

}  // namespace copse::detail
