#pragma once

// What the core asks of columns before it reads them. Each check throws `usage_error`, whose
// message calls the elements `what`.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include <copse/detail/typed_column.hpp>

namespace copse::detail {

void check_type(key_type given, key_type type, std::string_view what);

/// That it is of this context, and that no guard keeps the device from it.
void check_readable(const context& device, const typed_column& given);

/// That the column has this type, and that all its elements exist.
void check_column(const typed_column& given, key_type type, std::string_view what);
void check_column(const typed_output& given, key_type type, std::string_view what);

/// That they are numbers of any width.
void check_numbers(const typed_column& given, std::string_view what);

void check_lengths(raw_column one, raw_column other);

/// That they make a key: one or more columns of one length, each of a key type or of strings.
void check_key(std::span<const typed_column> columns);

/// That an output has one element for each of the input's, and lies apart from it.
void check_output(raw_column input, std::size_t input_bytes, output_column out,
                  std::size_t out_bytes);

}  // namespace copse::detail
