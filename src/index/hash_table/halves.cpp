#include "index/hash_table/halves.hpp"

#include "runtime/arithmetic.hpp"
#include "runtime/events.hpp"

namespace copse::detail {

std::optional<event> search_by_halves(const large_batch& batch) {
  const search_tuning& limits = batch.limits();
  const index_core& table = batch.index;
  if (!limits.group_queries || batch.count < limits.group_min_queries ||
      table.word_bytes() != sizeof(std::uint32_t) || table.bytes() <= limits.cache_bytes ||
      table.bytes() > 2 * limits.cache_bytes) {
    return std::nullopt;
  }
  // Only half of a work-item's queries wait for the table, so it needs several.
  constexpr std::size_t per_item = 4;
  const kernel search =
      batch.kernels("index/hash_table/search_halves.cl", {{"PER_ITEM", per_item}})["search_half"];
  const auto search_half = [&](std::uint32_t which) {
    return search(at_least(divide_up(batch.count, per_item)), table, table.codec(), batch.asked,
                  batch.keys, batch.count, which, batch.out);
  };
  const event start = search_half(0);
  return span_events(start, search_half(1));
}

}  // namespace copse::detail
