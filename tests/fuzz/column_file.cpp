// Saved columns, as docs/file-format.md describes them.

#include <cstring>
#include <string_view>
#include <vector>

#include <copse/error.hpp>

#include "io/column_file.hpp"
#include "io/entry_file.hpp"
#include "io/table_layout.hpp"
#include "runtime/key_type.hpp"
#include "saved_frame.hpp"

namespace {

/// The types that the file claims.
std::vector<copse::detail::key_type> types_in(std::string_view file) {
  constexpr std::size_t columns_at = 14;
  constexpr std::size_t headings_at = 32;
  constexpr std::size_t heading_bytes = 16;
  std::vector<copse::detail::key_type> types;
  for (std::size_t at = headings_at;
       at + 1 < file.size() && types.size() < static_cast<unsigned char>(file[columns_at]);
       at += heading_bytes) {
    types.push_back({static_cast<copse::detail::scalar>(file[at]),
                     static_cast<copse::detail::scalar>(file[at + 1])});
    if (!is_key(types.back()) && !is_text(types.back())) {
      types.pop_back();
    }
  }
  return types;
}

bool loads_columns(std::string_view file) {
  try {
    const auto content =
        read_columns(as_file(file), {copse::detail::saved_container::dictionary}, types_in(file));
    for (const auto& column : content.columns) {
      const std::size_t count = content.size + (is_text(column.type) ? 1 : 0);
      expect(column.elements.size() == count * bytes_of(column.type), "each row has an element");
      for (std::size_t i = 0; i < count && is_text(column.type); ++i) {
        std::uint64_t offset = 0;
        std::memcpy(&offset, &column.elements[i * sizeof(offset)], sizeof(offset));
        expect(offset <= column.characters.size(), "no offset passes the bytes");
      }
    }
    return true;
  } catch (const copse::file_error&) {
    return false;
  }
}

void check_fields(const std::vector<copse::detail::saved_column>& parts,
                  const std::vector<copse::detail::saved_field>& fields) {
  for (const auto& field : fields) {
    expect(parts[field.values].size() == parts[1].size(), "the columns have one length");
    for (const std::size_t at : {field.values, field.categories.value_or(field.values)}) {
      const std::size_t bits = 8 * parts.at(at + 1).elements.size();
      expect(bits == 0 || bits >= parts[at].size(), "each row has a bit, if any has");
    }
  }
}

bool loads_table(std::string_view file) {
  try {
    const copse::detail::saved_table content = copse::detail::read_table(as_file(file));
    check_fields(content.parts->columns, content.fields);
    return true;
  } catch (const copse::file_error&) {
    return false;
  }
}

bool loads_index_of_columns(std::string_view file) {
  try {
    const copse::detail::saved_columns content = copse::detail::read_any_file(as_file(file));
    const auto fields = is_laid_out_as_table(content.container) ? fields_of(content) : std::nullopt;
    if (fields) {
      check_fields(content.columns, *fields);
    }
    return fields.has_value();
  } catch (const copse::file_error&) {
    return false;
  }
}

}  // namespace

void fuzz(std::string_view input) {
  fuzz_saved(input, loads_columns);
  fuzz_saved(input, loads_table);
  fuzz_saved(input, loads_index_of_columns);
}
