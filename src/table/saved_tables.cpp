#include <copse/table.hpp>

#include <fmt/core.h>

#include "column/naming.hpp"
#include "io/table_file.hpp"
#include "table/categories.hpp"

namespace copse {

void table::save(const std::filesystem::path& path) const {
  std::vector<column> content = columns();
  for (std::size_t i = 0; i < content.size(); ++i) {
    content[i] = detail::naming_column(
        names()[i], [&] { return detail::with_distinct_categories(content[i]); });
  }
  detail::write_table(path, {names(), std::move(content)});
}

table table::load(const context& device, const std::filesystem::path& path) {
  const detail::saved_table file = detail::read_table(path);
  std::vector<std::string> names;
  std::vector<column> columns;
  try {
    for (const detail::saved_field& field : file.fields) {
      names.push_back(field.name);
      columns.push_back(detail::loaded_column(device, file, field));
    }
    return {std::move(names), std::move(columns)};
  } catch (const usage_error& cause) {
    detail::refuse_file(path, fmt::format("it is damaged: {}", cause.what()));
  }
}

}  // namespace copse
