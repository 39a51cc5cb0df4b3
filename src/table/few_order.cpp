#include "table/few_order.hpp"

#include <array>

#include "column/number_place.hpp"
#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

// Their four million pairs take less time than the launches of a radix sort.
constexpr std::size_t most_compared_rows = 2048;
// In the worst case, each row reads all the characters.
constexpr std::size_t most_compared_bytes = std::size_t{1} << 27;

/// As in kernels/table/few_order.cl.
struct order_plan {
  std::array<number_place, 2> halves;
  std::uint32_t count;
  std::uint32_t descending;
  std::uint32_t lists_rows;
};

}  // namespace

bool are_few_to_order(const context& device, std::size_t rows, std::size_t characters) {
  return device.device().kind != device_kind::cpu && rows > 1 && rows <= most_compared_rows &&
         rows < tuning_of(device).brief_max_rows && characters <= most_compared_bytes / rows;
}

void few_in_order(std::span<const ordered_field> key, const region& rows) {
  const context& device = rows.owner();
  const kernel rank_few = library_program(device, {"table/few_order.cl"})["rank_few"];
  region ranks(device);
  for (std::size_t i = key.size(); i-- != 0;) {
    const auto& [given, nulls, wanted] = key[i];
    const region result = i == 0 ? rows : region::scratch(device, given.size, sizeof(row));
    const order_plan plan{
        {is_text(given.type) ? number_place() : place_in(given.type, false),
         given.type.second == scalar::none ? number_place() : place_in(given.type, true)},
        static_cast<std::uint32_t>(given.size),
        wanted == order::descending,
        i == 0};
    rank_few(ndrange{given.size * group_items(device.device())}, given.elements, given.characters,
             nulls, ranks, plan, result);
    ranks = result;
  }
}

}  // namespace copse::detail
