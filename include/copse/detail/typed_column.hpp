#pragma once

#include <cstddef>

#include <copse/detail/buffer.hpp>
#include <copse/detail/type_name.hpp>

namespace copse::detail {

/// A column whose type the core checks. The elements of strings are 64-bit offsets into
/// `characters`, and one more than `size`.
struct typed_column : raw_column {
  key_type type{};
  raw_column characters{};
};

struct typed_output : output_column {
  key_type type{};
};

inline constexpr std::size_t most_key_columns = 16;

/// Throws `usage_error` unless a user's key may have so many columns.
void check_key_width(std::size_t columns);

/// Throws `usage_error` unless so many rows can be numbered.
void check_row_count(std::size_t rows);

}  // namespace copse::detail
