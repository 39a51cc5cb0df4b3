#pragma once

// The file of a `point_index`, as docs/file-format.md describes it: a column for each axis, whose
// note has the metric and the period.

#include <array>
#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include <copse/point.hpp>

#include "io/column_file.hpp"

namespace copse::detail {

/// By the values of `metric`.
inline constexpr std::array<std::string_view, 4> metric_names{"euclidean", "manhattan", "chebyshev",
                                                              "great_circle"};

/// The options have a period for each axis, or none.
std::string axis_note(const point_index_options& options, std::size_t axis);

/// Throws `file_error` unless the file is whole, and says that it has points.
saved_columns read_points_file(const std::filesystem::path& path);

/// Those in the notes. Throws `file_error`, which names the path, unless the columns are 1 to 16
/// axes of one type and one metric.
point_index_options saved_point_options(const saved_columns& content,
                                        const std::filesystem::path& path);

}  // namespace copse::detail
