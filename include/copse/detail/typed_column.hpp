#pragma once

#include <cstddef>

#include <copse/detail/buffer.hpp>
#include <copse/detail/type_name.hpp>

namespace copse::detail {

/// A column whose type the core checks. The elements of strings are 64-bit offsets into
/// `characters`, and one more than `size`.
struct typed_column : column {
  key_type type{};
  column characters{};
};

struct typed_output : output_column {
  key_type type{};
};

/// Throws `usage_error` unless so many rows can be numbered.
void check_row_count(std::size_t rows);

}  // namespace copse::detail
