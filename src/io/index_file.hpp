#pragma once

// The files of indexes whose key is not one or two numbers. They are laid out as a table's, and the
// names of their columns say what each is.

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "column/column_state.hpp"
#include "io/column_file.hpp"

namespace copse::detail {

/// In both, an ordered category must have each of its categories once.
void write_column_entries(const std::filesystem::path& path, std::span<const column> keys,
                          const std::optional<column>& rows);
void write_column_intervals(const std::filesystem::path& path, std::span<const column> lows,
                            std::span<const column> highs, bool half_open);

/// What the file of any index or of a dictionary holds, as lists of columns: the key, and the rows
/// if it has them; or the low ends and the high ends; or each column of a dictionary. Throws
/// `usage_error` if its parts are not such columns.
std::vector<std::vector<column>> loaded_keys(const context& device,
                                             const std::shared_ptr<const saved_columns>& file);

}  // namespace copse::detail
