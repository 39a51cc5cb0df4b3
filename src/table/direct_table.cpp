#include "table/direct_table.hpp"

#include <algorithm>
#include <bit>

#include "algorithms/gather_columns.hpp"
#include "algorithms/select.hpp"
#include "algorithms/sort.hpp"
#include "index/search_tuning.hpp"
#include "launch/stretches.hpp"
#include "memory/allocation.hpp"
#include "memory/staging.hpp"
#include "table/key_tuning.hpp"
#include "table/key_words.hpp"

namespace copse::detail {
namespace {

/// As in kernels/table/direct_table.cl.
struct direct_shape {
  std::uint32_t least;
  std::uint32_t range;
  std::uint32_t size;
  std::uint32_t base;
};

// Among so many rows for each slot, a key that is as frequent as the others is nearly sure to be.
constexpr std::size_t rows_in_advance_per_slot = 24;

}  // namespace

struct direct_table::batch {
  batch(const context& device, const shared_column& given, std::uint32_t least_word, row first)
      : words(reach_column(device, given, sizeof(std::uint32_t))),
        size(given.size),
        least(least_word),
        base(first) {}

  region words;
  std::size_t size;
  std::uint32_t least;
  row base;
};

direct_table::direct_table(const context& device, std::size_t range)
    : slots_(std::make_shared<allocation>(device, range * sizeof(row), placement::by_use)),
      range_(static_cast<std::uint32_t>(range)) {
  slots_.fill(0xFF, range * sizeof(row));
}

std::size_t direct_table::enter(const batch& given, std::size_t count, bool in_parts,
                                const region& codes, buffer* firsts) {
  const context& device = slots_.owner();
  const library_program kernels = key_kernels(device, given.size);
  const direct_shape shape{given.least, range_, size_, given.base};
  const region none(device);
  const region flags = region::scratch(device, round_up(count + 1, 4), 1);
  flags.fill(1, round_up(count + 1, 4));
  stretches all(device, count);
  word_entries entries{given.words, none, count, sizeof(std::uint32_t)};
  if (in_parts) {
    const auto bits = std::max(static_cast<std::uint32_t>(std::bit_width(range_ - 1)), digit_bits);
    entries = partition_by_bits(entries, bits - digit_bits, bits);
    // The work-groups that run together then work on one part.
    all.per_group = stretches::step(device);
  }
  kernels["enter_words"](all.range(device), entries.words, entries.rows, slots_, shape, flags,
                         size_ == 0 || in_parts ? none : codes, all);
  if (size_ != 0 && flags.element<std::uint8_t>(count) != 0) {
    return 0;
  }
  const selection winners(flags, count);
  const region rows = region::scratch(device, winners.size(), sizeof(row));
  winners.list(rows);
  size_ += static_cast<std::uint32_t>(winners.size());
  if (firsts != nullptr) {
    firsts->resize(size_);
  }
  // If every row so far was new, the slots' rows are the codes already.
  kernels["number_words"](at_least(winners.size()), given.words,
                          size_ == given.base + count ? none : slots_, shape, rows, winners.size(),
                          firsts != nullptr ? region(firsts->memory()) : none, codes);
  return winners.size();
}

void direct_table::look_up(const batch& given, bool mends, const region& codes) const {
  const context& device = slots_.owner();
  const stretches all(device, given.size);
  key_kernels(device, given.size)["look_up_words"](
      all.range(device), given.words, slots_, direct_shape{given.least, range_, size_, given.base},
      std::uint32_t{mends}, codes, all);
}

void direct_table::insert(const shared_column& words, std::uint32_t least, buffer* codes,
                          buffer* firsts) {
  const context& device = slots_.owner();
  const batch given(device, words, least, rows_);
  rows_ += static_cast<row>(words.size);
  const region out = codes != nullptr ? region(codes->memory()) : region(device);
  bool in_parts = false;
  // If a long batch has few keys, its first rows show nearly all, and the rest need one pass.
  if (size_ == 0 && words.size >= tuning_of<key_tuning>(device).least_long_rows) {
    const std::size_t advance = std::min(rows_in_advance_per_slot * range_, words.size / 8);
    const search_tuning& limits = tuning_of<search_tuning>(device);
    in_parts = enter(given, advance, false, out, firsts) > advance / 4 * 3 &&
               limits.group_queries &&
               std::size_t{range_} * sizeof(row) >= limits.group_min_index_bytes &&
               are_scattered(given.words, words.size);
  }
  const std::size_t known = size_;
  const bool is_full = known == range_;
  const std::size_t added = is_full ? 0 : enter(given, words.size, in_parts, out, firsts);
  // Entering in order has written the codes that it knew, which helps if those are most.
  const bool mends = added < known && !is_full && !in_parts;
  if (codes != nullptr && size_ != rows_ && (!mends || added != 0)) {
    look_up(given, mends, out);
  }
}

shared_column direct_table::find(const shared_column& words, std::uint32_t least) const {
  const context& device = slots_.owner();
  shared_column codes = new_column(device, words.size, row_type);
  look_up({device, words, least, 0}, false, codes.memory(device));
  return codes;
}

}  // namespace copse::detail
