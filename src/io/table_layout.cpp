#include "io/table_layout.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "runtime/key_type.hpp"

namespace copse::detail {

saved_table read_table(const std::filesystem::path& path) {
  file_reader reader(path);
  if (!is_of_container(reader, saved_container::table)) {
    reader.refuse("it is of another container: it holds no table");
  }
  saved_table file{std::make_shared<saved_columns>(read_columns(reader)), {}};
  const std::vector<saved_column>& parts = file.parts->columns;
  const auto require = [&](bool sound) {
    if (!sound) {
      reader.refuse("it is damaged: its parts are not the names, values and nulls of a table");
    }
  };
  std::size_t next = 1;
  const auto values_and_nulls = [&] {
    require(next + 1 < parts.size());
    const saved_column& nulls = parts[next + 1];
    require(nulls.type == key_type_of<row>() &&
            (nulls.size() == 0 || nulls.size() == null_words_for(parts[next].size())));
    return std::exchange(next, next + 2);
  };
  const saved_column& names = parts.front();
  require(is_text(names.type));
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::array<std::uint64_t, 2> ends{};
    std::memcpy(ends.data(), &names.elements[i * sizeof(std::uint64_t)], sizeof(ends));
    const auto* const characters = reinterpret_cast<const char*>(names.characters.data());
    saved_field field{{characters + ends[0], characters + ends[1]}, values_and_nulls()};
    require(parts[field.values].size() == parts[1].size());
    if (is_of_codes(parts[field.values])) {
      const std::size_t categories = field.categories.emplace(values_and_nulls());
      require(parts[field.values].type == key_type_of<row>() && !is_of_codes(parts[categories]));
    }
    file.fields.push_back(std::move(field));
  }
  require(next == parts.size());
  return file;
}

}  // namespace copse::detail
