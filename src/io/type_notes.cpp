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

std::vector<column> noted_columns(const context& device,
                                  const std::shared_ptr<const saved_columns>& file,
                                  std::size_t position) {
  const saved_column& saved = file->columns.at(position);
  const shared_column elements({{saved.elements.data(), nullptr, file->size},
                                saved.type,
                                {saved.characters.data(), nullptr, saved.characters.size()}},
                               file);
  const std::size_t cut = saved.note.find('\n');
  const bool in_parts =
      saved.type.second != scalar::none && (saved.note.empty() || cut != std::string::npos);
  const std::array parts =
      in_parts ? split_pairs(device, elements) : std::array{elements, elements};
  const std::array names{saved.note.substr(0, in_parts ? cut : std::string::npos),
                         saved.note.substr(cut + 1)};
  std::vector<column> columns;
  for (std::size_t i = 0; i < (in_parts ? 2U : 1U); ++i) {
    const shared_column& part = parts.at(i);
    const std::optional<data_type> type =
        saved.note.empty() ? type_for(part.type) : data_type::named(names.at(i));
    if (!type || type->id() == type_id::category || type->id() == type_id::null ||
        stored(widened(*type)) != part.type) {
      throw usage_error(
          fmt::format("this release knows no type '{}' for such a column", names.at(i)));
    }
    columns.push_back(without_loss(make_column(device, widened(*type), {part}), *type));
  }
  return columns;
}

}  // namespace copse::detail
