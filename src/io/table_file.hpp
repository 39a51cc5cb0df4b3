#pragma once

// The values of a table's columns, to and from the parts of its file.

#include <filesystem>

#include <copse/table.hpp>

#include "io/table_layout.hpp"

namespace copse::detail {

/// On the device. Throws `usage_error` for a type or a value that cannot be.
column loaded_column(const context& device, const saved_table& file, const saved_field& field);

/// An ordered category must have each of its categories once.
void write_table(const std::filesystem::path& path, const table& whole,
                 saved_container container = saved_container::table);

}  // namespace copse::detail
