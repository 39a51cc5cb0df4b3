#include "io/table_file.hpp"

#include <copse/select.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/transfer.hpp"
#include "column/host_bits.hpp"
#include "column/moves.hpp"
#include "column/naming.hpp"
#include "io/type_notes.hpp"

namespace copse::detail {
namespace {

std::vector<std::byte> copy_of_bytes(const void* first, std::size_t bytes) {
  const auto* const own = static_cast<const std::byte*>(first);
  return {own, own + bytes};
}

saved_column saved_names(const std::vector<std::string>& names) {
  std::vector<std::uint64_t> offsets{0};
  std::string characters;
  for (const std::string& name : names) {
    offsets.push_back(characters.append(name).size());
  }
  return {{scalar::text},
          copy_of_bytes(offsets.data(), offsets.size() * sizeof(std::uint64_t)),
          copy_of_bytes(characters.data(), characters.size())};
}

/// With zeros or an empty string for each null, so that equal columns give equal bytes.
saved_column saved_values(const column& values, const row_mask& nulls) {
  const context& device = values.context();
  const data_type& type = values.type();
  const bool is_coded = type.id() == type_id::category;
  if (type.id() == type_id::null) {
    return {
        row_type, std::vector<std::byte>(values.size() * sizeof(row)), {}, std::string(null_note)};
  }
  const data_type wide = is_coded ? type_id::uint32 : widened(type);
  shared_column elements = is_coded ? readable_values(values) : convert(values, wide).keys;
  if (nulls) {
    const shared_column rows(first_rows(device, values.size()), row_type);
    elements = gathered(device, elements, filled(device, rows, device_nulls(values), npos));
  }
  elements = host_values(make_column(device, wide, {elements}));
  const std::size_t count = elements.size + (is_text(elements.type) ? 1 : 0);
  return {
      elements.type, copy_of_bytes(elements.host, count * bytes_of(elements.type)),
      copy_of_bytes(elements.characters.host, elements.characters.size),
      is_coded ? std::string(type.ordered() ? ordered_note : category_note) : note_on({&type, 1})};
}

void add_parts(const column& values, std::vector<saved_column>& parts) {
  check_row_count(values.size());
  const row_mask nulls = host_nulls(values);
  parts.push_back(saved_values(values, nulls));
  saved_column& bits = parts.emplace_back(saved_column{row_type, {}});
  if (nulls) {
    bits.elements.resize(null_words_for(values.size()) * sizeof(std::uint32_t));
    pack_bits(static_cast<const std::uint8_t*>(nulls->host), values.size(), false,
              bits.elements.data());
  }
  if (values.type().id() == type_id::category) {
    add_parts(values.categories(), parts);
  }
}

/// The part at `position` with its nulls. Codes are plain numbers.
column loaded_part(const context& device, const saved_table& file, std::size_t position) {
  const saved_column& own = file.parts->columns[position];
  if (own.note == null_note) {
    return only_nulls(device, type_id::null, own.size());
  }
  const column values =
      noted_column(device, saved_elements(file.parts, position), is_of_codes(own) ? "" : own.note)
          .to_device();
  const shared_column bits = saved_elements(file.parts, position + 1);
  if (bits.size == 0) {
    return values;
  }
  const column flags = make_host_column(device, type_id::boolean, {.form = element_form::bits},
                                        {{.size = own.size(),
                                          .elements = static_cast<const std::byte*>(bits.host),
                                          .owner = bits.owner}});
  return column_like(values, {readable_values(values), device_parts(flags).values});
}

}  // namespace

void write_table(const std::filesystem::path& path, const table& whole, saved_container container) {
  saved_columns content{container, 0, {saved_names(whole.names())}};
  for (std::size_t i = 0; i < whole.names().size(); ++i) {
    naming_column(whole.names()[i], [&] { add_parts(whole.columns()[i], content.columns); });
  }
  write_columns(path, std::move(content));
}

column loaded_column(const context& device, const saved_table& file, const saved_field& field) {
  const column values = loaded_part(device, file, field.values);
  return field.categories
             ? column::from_codes(values, loaded_part(device, file, *field.categories),
                                  file.parts->columns[field.values].note == ordered_note)
             : values.to_device();
}

}  // namespace copse::detail
