#include "io/table_layout.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "runtime/key_type.hpp"

namespace copse::detail {

std::optional<std::vector<saved_field>> fields_of(const saved_columns& content) {
  const std::vector<saved_column>& parts = content.columns;
  const auto has_values_and_nulls = [&](std::size_t at) {
    return at + 1 < parts.size() && parts[at + 1].type == key_type_of<row>() &&
           (parts[at + 1].size() == 0 || parts[at + 1].size() == null_words_for(parts[at].size()));
  };
  const saved_column& names = parts.front();
  if (!is_text(names.type)) {
    return std::nullopt;
  }
  std::vector<saved_field> fields;
  std::size_t next = 1;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!has_values_and_nulls(next) || parts[next].size() != parts[1].size()) {
      return std::nullopt;
    }
    std::array<std::uint64_t, 2> ends{};
    std::memcpy(ends.data(), &names.elements[i * sizeof(std::uint64_t)], sizeof(ends));
    const auto* const characters = reinterpret_cast<const char*>(names.characters.data());
    saved_field field{{characters + ends[0], characters + ends[1]}, std::exchange(next, next + 2)};
    if (is_of_codes(parts[field.values])) {
      if (!has_values_and_nulls(next) || parts[field.values].type != key_type_of<row>() ||
          is_of_codes(parts[next])) {
        return std::nullopt;
      }
      field.categories = std::exchange(next, next + 2);
    }
    fields.push_back(std::move(field));
  }
  return next == parts.size() ? std::optional(std::move(fields)) : std::nullopt;
}

saved_table read_table(const std::filesystem::path& path) {
  file_reader reader(path);
  if (!is_of_container(reader, saved_container::table)) {
    reader.refuse("it is of another container: it holds no table");
  }
  const auto parts = std::make_shared<const saved_columns>(read_columns(reader));
  std::optional<std::vector<saved_field>> fields = fields_of(*parts);
  if (!fields) {
    reader.refuse("it is damaged: its parts are not the names, values and nulls of a table");
  }
  return {parts, std::move(*fields)};
}

}  // namespace copse::detail
