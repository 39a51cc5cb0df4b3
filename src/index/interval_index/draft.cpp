#include "index/interval_index/draft.hpp"

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/entries.hpp"
#include "algorithms/select.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t live_flag = 1;
constexpr std::size_t hollow_flag = 2;

region listed_rows(const selection& chosen) {
  region rows = region::scratch(chosen.marks().owner(), chosen.size(), sizeof(row));
  chosen.list(rows);
  return rows;
}

}  // namespace

library_program interval_kernels(const index_core& index) {
  return index.kernels("index/interval_index/intervals.cl",
                       {{"LIVE", live_flag}, {"HOLLOW", hollow_flag}});
}

interval_draft::interval_draft(const index_core& index, const device_column& lows,
                               const device_column& highs, bool half_open)
    : high_words(region::scratch(index.owner(), lows.size, index.word_bytes())),
      sorted_lows{region(index.owner()), region(index.owner()), 0, index.word_bytes()},
      sorted_highs(sorted_lows),
      by_row(region::scratch(index.owner(), lows.size, sizeof(row))),
      by_depth(index.owner()) {
  const context& device = index.owner();
  const library_program kernels = interval_kernels(index);
  const region low_words = region::scratch(device, lows.size, index.word_bytes());
  const region flags = region::scratch(device, lows.size, 1);
  const region reversed = region::scratch(device, 1, sizeof(row));
  reversed.fill(0xFF, sizeof(row));
  kernels["close_intervals"](at_least(lows.size), lows.elements, highs.elements, lows.size,
                             index.codec(), std::uint32_t{half_open}, low_words, high_words, flags,
                             reversed);
  if (const auto first = reversed.element<row>(); first != npos) {
    throw usage_error(fmt::format(
        "the interval in row {} is reversed: its high end is less than its low end", first));
  }

  const selection live(flags, lows.size, 1, live_flag);
  const auto sorted_by = [&](const region& words, const region& rows) {
    return sort(gathered_words({words, rows, live.size(), index.word_bytes()}, false));
  };
  const region live_rows = listed_rows(live);
  sorted_lows = sorted_by(low_words, live_rows);
  sorted_highs = sorted_by(high_words, live_rows);
  by_row.copy_from(sorted_lows.rows, live.size() * sizeof(row));
  if (live.size() != lows.size) {
    const selection hollow(flags, lows.size, 1, hollow_flag);
    by_row.from(live.size() * sizeof(row))
        .copy_from(listed_rows(hollow), hollow.size() * sizeof(row));
  }
  if (distinct(sorted_lows).size != live.size()) {
    // Rows that were in order already share their memory with `live_rows`.
    const region widest_first = region::scratch(device, live.size(), sizeof(row));
    kernels["reverse_rows"](at_least(live.size()), sorted_highs.rows, live.size(), widest_first);
    by_depth = sorted_by(low_words, widest_first).rows;
  }
  for (word_entries* ends : {&sorted_lows, &sorted_highs}) {
    ends->rows = region(device);
    ends->in_order = true;
  }
}

}  // namespace copse::detail
