#include "table/direct_table.hpp"

#include <algorithm>

#include "algorithms/select.hpp"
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

std::size_t direct_table::enter(const batch& given, std::size_t count, const region& codes,
                                buffer* firsts) {
  const context& device = slots_.owner();
  const library_program kernels = key_kernels(device);
  const direct_shape shape{given.least, range_, size_, given.base};
  const region none(device);
  const region flags = region::scratch(device, round_up(count, 4), 1);
  flags.fill(1, round_up(count, 4));
  const stretches all(device, count);
  kernels["enter_words"](all.range(device), given.words, slots_, shape, flags,
                         size_ == 0 ? none : codes, all);
  const selection winners(flags, count);
  if (winners.size() == 0) {
    return 0;
  }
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
  key_kernels(device)["look_up_words"](all.range(device), given.words, slots_,
                                       direct_shape{given.least, range_, size_, given.base},
                                       std::uint32_t{mends}, codes, all);
}

void direct_table::insert(const shared_column& words, std::uint32_t least, buffer* codes,
                          buffer* firsts) {
  const context& device = slots_.owner();
  const batch given(device, words, least, rows_);
  rows_ += static_cast<row>(words.size);
  const region out = codes != nullptr ? region(codes->memory()) : region(device);
  // If a long batch has few keys, its first rows show nearly all, and the rest need one pass.
  if (size_ == 0 && words.size >= tuning_of<key_tuning>(device).least_rows_with_advance) {
    enter(given, std::min(rows_in_advance_per_slot * range_, words.size / 8), region(device),
          firsts);
  }
  const std::size_t known = size_;
  const bool is_full = known == range_;
  const std::size_t added = is_full ? 0 : enter(given, words.size, out, firsts);
  // Entering has written no codes if it knew none, and else has left out the new ones.
  const bool mends = known != 0 && !is_full;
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
