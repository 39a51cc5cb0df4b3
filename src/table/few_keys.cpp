#include "table/few_keys.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "algorithms/cast.hpp"
#include "column/device_column.hpp"
#include "column/moves.hpp"
#include "column/number_place.hpp"
#include "launch/work_group.hpp"
#include "table/key_tuning.hpp"

namespace copse::detail {
namespace {

// One work-group reads them all.
constexpr std::size_t most_few_bytes = std::size_t{2} << 20;

/// As in kernels/table/few_keys.cl.
struct few_plan {
  std::array<number_place, 2> halves;
  std::array<std::uint32_t, 2> counts;
  std::uint32_t slots;
  std::uint32_t nulls_equal;
  std::uint32_t is_first;
  std::uint32_t is_last;
};

/// One column of one side.
struct few_cells {
  explicit few_cells(const context& device)
      : elements(device), text(device), nulls(device), missed(device) {}
  few_cells(const column& values, const data_type& type) : few_cells(values.context()) {
    const context& device = values.context();
    const converted_key given = convert(values, type);
    const device_column placed = on_device(device, given.keys);
    elements = placed.elements;
    text = placed.characters;
    nulls = memory_of(device, given.nulls);
    missed = memory_of(device, given.missed);
  }

  region elements;
  region text;
  region nulls;
  region missed;
};

/// At most the bytes of its strings, with those of categories written out.
std::size_t text_bytes(const column& values) {
  const column_state& own = state_of(values);
  if (own.categories) {
    return own.size * text_bytes(*own.categories);
  }
  if (!own.host || !is_text(stored(own.type))) {
    return own.on_device.values.characters.size;
  }
  own.host->check(own.device);
  return bytes_to_upload(own, 0, own.size);
}

bool has_much_text(const column& values) { return text_bytes(values) > most_few_bytes; }

}  // namespace

std::optional<few_codes> number_few(std::span<const column> key, null_keys nulls,
                                    std::span<const column> asked) {
  const context& device = key.front().context();
  const std::size_t count = key.front().size();
  const std::size_t asked_count = asked.empty() ? 0 : asked.front().size();
  const std::size_t slots = std::bit_ceil(2 * count);
  // The kernel's sums and the driver need some local memory too.
  const std::size_t local_bytes = slots * sizeof(row) + 4096;
  if (count == 0 || std::max(count, asked_count) > tuning_of<key_tuning>(device).most_few_rows ||
      local_bytes > device.device().local_memory || std::ranges::any_of(key, is_untyped) ||
      std::ranges::any_of(key, has_much_text) || std::ranges::any_of(asked, has_much_text)) {
    return std::nullopt;
  }
  check_columns(device, key);
  check_columns(device, asked);

  const kernel number = library_program(device, {"table/few_keys.cl"})["number_few"];
  few_codes result{new_column(device, count, row_type), new_column(device, count, row_type),
                   asked.empty() ? shared_column() : new_column(device, asked_count, row_type), 0,
                   region::scratch(device, 2, sizeof(std::uint32_t))};
  const region places = region::scratch(device, count + asked_count, sizeof(row));
  for (std::size_t i = 0; i < key.size(); ++i) {
    const data_type& type = key[i].type().values();
    const few_cells own(key[i], type);
    const few_cells other = asked.empty() ? few_cells(device) : few_cells(asked[i], type);
    const key_type held = stored(type);
    const few_plan plan{
        {is_text(held) ? number_place() : place_in(held, false),
         held.second == scalar::none ? number_place() : place_in(held, true)},
        {static_cast<std::uint32_t>(count), static_cast<std::uint32_t>(asked_count)},
        static_cast<std::uint32_t>(slots),
        nulls == null_keys::equal,
        i == 0,
        i + 1 == key.size()};
    number(ndrange{group_items(device.device())}, own.elements, own.text, own.nulls,
           result.codes.memory(device), other.elements, other.text, other.nulls,
           asked.empty() ? region(device) : result.found.memory(device), other.missed, plan,
           local<row>(slots), places, result.firsts.memory(device), result.matched_there);
  }
  const auto [matched, size] = result.matched_there.element<std::array<std::uint32_t, 2>>();
  result.matched = matched;
  result.firsts = result.firsts.slice(0, size);
  return result;
}

}  // namespace copse::detail
