#include "algorithms/scan.hpp"

#include "algorithms/work_group.hpp"
#include "launch/library_program.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {

void exclusive_scan(const region& values, std::size_t count) {
  const std::size_t items = group_items(values.owner().device());
  // Either way, a tile takes at most 18 KiB of local memory.
  const std::size_t per_item = items == 1 ? 1024 : 8;
  const library_program kernels(values.owner(), {"algorithms/scan.cl"},
                                {{"ITEMS", items}, {"PER_ITEM", per_item}});
  const std::size_t tiles = divide_up(count, items * per_item);
  const ndrange by_tile{tiles * items};
  region starts(values.owner());
  if (tiles > 1) {
    starts = region::scratch(values.owner(), tiles, sizeof(std::uint64_t));
    kernels["sum_tiles"](by_tile, values, count, starts);
    exclusive_scan(starts, tiles);
  }
  kernels["scan_tiles"](by_tile, values, count, starts);
}

std::uint64_t scan_with_total(const region& values, std::size_t count) {
  exclusive_scan(values, count + 1);
  return values.element<std::uint64_t>(count);
}

}  // namespace copse::detail
