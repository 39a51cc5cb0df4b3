#include "index/btree/flat_copy.hpp"

#include <algorithm>

#include <copse/sorted_index.hpp>

#include "runtime/events.hpp"

namespace copse::detail {

std::optional<event> search_flat_copy(const large_batch& batch) {
  // A larger tree gains as much from grouping.
  constexpr std::size_t most_keys = std::size_t{1} << 18;
  // With this many queries for each key, making the copy takes little of the time.
  constexpr std::size_t queries_per_key = 16;
  const index_core& tree = batch.index;
  if (!batch.may_reside() || tree.size() > std::min(most_keys, batch.count / queries_per_key)) {
    return std::nullopt;
  }
  word_entries listed = tree.entry_scratch();
  const event start = tree.list_entries(listed);
  const auto flat =
      compact_index_descriptor.build(compact_index_descriptor, tree.type(), std::move(listed));
  const auto end = search_large(*flat, batch.asked, batch.keys, batch.count, batch.out);
  return end ? std::optional(span_events(start, *end)) : std::nullopt;
}

}  // namespace copse::detail
