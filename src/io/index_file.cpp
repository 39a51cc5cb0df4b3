#include "io/index_file.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "io/table_file.hpp"
#include "io/type_notes.hpp"

namespace copse::detail {
namespace {

/// Such as "key 0", "key 1" and "row", for lists of these two lengths.
std::vector<std::string> index_column_names(saved_container container,
                                            std::array<std::size_t, 2> widths) {
  const bool of_entries = container == saved_container::column_entries;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < widths[0]; ++i) {
    names.push_back(fmt::format("{} {}", of_entries ? "key" : "low", i));
  }
  for (std::size_t i = 0; i < widths[1]; ++i) {
    names.push_back(of_entries ? "row" : fmt::format("high {}", i));
  }
  return names;
}

void write_two_lists(const std::filesystem::path& path, saved_container container,
                     std::span<const column> first, std::span<const column> second) {
  std::vector<column> columns(first.begin(), first.end());
  columns.insert(columns.end(), second.begin(), second.end());
  write_table(path, {index_column_names(container, {first.size(), second.size()}), columns},
              container);
}

}  // namespace

void write_column_entries(const std::filesystem::path& path, std::span<const column> keys,
                          const std::optional<column>& rows) {
  write_two_lists(path, saved_container::column_entries, keys,
                  rows ? std::span(&*rows, 1) : std::span<const column>());
}

void write_column_intervals(const std::filesystem::path& path, std::span<const column> lows,
                            std::span<const column> highs, bool half_open) {
  write_two_lists(path,
                  half_open ? saved_container::half_open_column_intervals
                            : saved_container::closed_column_intervals,
                  lows, highs);
}

std::vector<std::vector<column>> loaded_keys(const context& device,
                                             const std::shared_ptr<const saved_columns>& file) {
  std::vector<std::vector<column>> lists;
  if (!is_laid_out_as_table(file->container)) {
    for (std::size_t i = 0; i < file->columns.size(); ++i) {
      lists.push_back(noted_columns(device, file, i));
    }
    return lists;
  }
  const saved_table content{file, fields_of(*file).value_or(std::vector<saved_field>())};
  const std::size_t count = content.fields.size();
  const std::size_t later = file->container != saved_container::column_entries  ? count / 2
                            : count != 0 && content.fields.back().name == "row" ? 1
                                                                                : 0;
  const std::size_t width = count - later;
  if (width == 0 || width > most_key_columns ||
      (file->container != saved_container::column_entries && width != later) ||
      !std::ranges::equal(content.fields, index_column_names(file->container, {width, later}), {},
                          &saved_field::name)) {
    throw usage_error("its parts are not the columns of an index");
  }
  lists.resize(later == 0 ? 1 : 2);
  for (std::size_t i = 0; i < count; ++i) {
    lists[i < width ? 0 : 1].push_back(loaded_column(device, content, content.fields[i]));
  }
  return lists;
}

}  // namespace copse::detail
