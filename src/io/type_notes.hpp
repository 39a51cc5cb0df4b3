#pragma once

// The notes by which a file names the types that its elements stand for.

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "column/column_state.hpp"
#include "io/column_file.hpp"

namespace copse::detail {

/// For a column of one type, or of pairs of two. Empty if they are their elements' own.
std::string note_on(std::span<const data_type> types);

/// The elements of one of a file's columns, which keep the file alive.
shared_column saved_elements(const std::shared_ptr<const saved_columns>& file,
                             std::size_t position);

/// Elements in the type with that name, or without a name, in their own. Throws `usage_error` if
/// it names no type that they stand for.
column noted_column(const context& device, const shared_column& elements, std::string_view name);

/// One of a file's columns in its type, or if it is of pairs, as two. Throws `usage_error` if its
/// note names no type that such elements stand for.
std::vector<column> noted_columns(const context& device,
                                  const std::shared_ptr<const saved_columns>& file,
                                  std::size_t position);

}  // namespace copse::detail
