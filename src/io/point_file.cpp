#include "io/point_file.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include "runtime/key_type.hpp"

namespace copse::detail {

std::string axis_note(const point_index_options& options, std::size_t axis) {
  const std::string_view name = metric_names.at(static_cast<std::size_t>(options.metric));
  return options.period.empty() || std::isinf(options.period.at(axis))
             ? std::string(name)
             : fmt::format("{} {}", name, options.period[axis]);
}

saved_columns read_points_file(const std::filesystem::path& path) {
  file_reader file(path);
  if (!is_of_container(file, saved_container::points)) {
    file.refuse("it is of another container: it holds no points");
  }
  return read_columns(file);
}

point_index_options saved_point_options(const saved_columns& content,
                                        const std::filesystem::path& path) {
  const saved_column& first = content.columns.at(0);
  const std::string name = first.note.substr(0, first.note.find(' '));
  const auto number =
      static_cast<std::size_t>(std::ranges::find(metric_names, name) - metric_names.begin());
  if (!is_number(first.type) || !is_floating(first.type.first) ||
      content.columns.size() > max_dimensions) {
    refuse_file(path, "it is damaged: its columns are not 1 to 16 axes of floats");
  }
  if (number == metric_names.size()) {
    refuse_file(path, "it is damaged, or newer: this release does not know its metric");
  }

  point_index_options options{static_cast<metric>(number), {}};
  for (const saved_column& axis : content.columns) {
    const char* end = axis.note.data() + axis.note.size();
    double period = std::numeric_limits<double>::infinity();
    const bool has_period =
        axis.note.starts_with(name + ' ') &&
        std::from_chars(axis.note.data() + name.size() + 1, end, period).ptr == end &&
        std::isfinite(period) && period > 0;
    if (axis.type != first.type || (axis.note != name && !has_period)) {
      refuse_file(path,
                  "it is damaged: its axes differ in type or metric, or a period is impossible");
    }
    options.period.push_back(period);
  }
  if (std::isinf(std::ranges::min(options.period))) {
    options.period.clear();
  }
  return options;
}

}  // namespace copse::detail
