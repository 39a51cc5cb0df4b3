#include "io/type_notes.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"

namespace copse::detail {

std::string note_on(std::span<const data_type> types) {
  const auto is_own = [](const data_type& type) { return type == type_for(stored(widened(type))); };
  return std::ranges::all_of(types, is_own) ? ""
         : types.size() == 1                ? types[0].name()
                                            : types[0].name() + "\n" + types[1].name();
}

shared_column saved_elements(const std::shared_ptr<const saved_columns>& file,
                             std::size_t position) {
  const saved_column& saved = file->columns.at(position);
  return shared_column({{saved.elements.data(), nullptr, saved.size()},
                        saved.type,
                        {saved.characters.data(), nullptr, saved.characters.size()}},
                       file);
}

column noted_column(const context& device, const shared_column& elements, std::string_view name) {
  const std::optional<data_type> type =
      name.empty() ? type_for(elements.type) : data_type::named(name);
  if (!type || type->id() == type_id::category || type->id() == type_id::null ||
      stored(widened(*type)) != elements.type) {
    throw usage_error(fmt::format("this release knows no type '{}' for such a column", name));
  }
  return without_loss(make_column(device, widened(*type), {elements}), *type);
}

std::vector<column> noted_columns(const context& device,
                                  const std::shared_ptr<const saved_columns>& file,
                                  std::size_t position) {
  const shared_column elements = saved_elements(file, position);
  const std::string_view note = file->columns[position].note;
  const std::size_t cut = note.find('\n');
  if (elements.type.second == scalar::none || (!note.empty() && cut == std::string::npos)) {
    return {noted_column(device, elements, note)};
  }
  const std::array parts = split_pairs(device, elements);
  return {noted_column(device, parts[0], note.substr(0, cut)),
          noted_column(device, parts[1], note.substr(cut + 1))};
}

}  // namespace copse::detail
