#include "algorithms/entries.hpp"

#include <numeric>

#include "algorithms/select.hpp"
#include "column/words.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {
namespace {

library_program entry_kernels(const context& device, std::size_t word_bytes) {
  return {device, {"algorithms/entries.cl"}, {{"COPSE_BITS", word_bytes * 8}}};
}

}  // namespace

word_entries words_in_order(const device_column& keys, const region& rows, bool reversed) {
  const word_entries given{keys.elements, rows, keys.size, bytes_of(keys.type),
                           needed_codec(keys.type)};
  return rows.null() && !reversed ? given : gathered_words(given, reversed);
}

word_entries gathered_words(const word_entries& by_row, bool reversed) {
  const context& device = by_row.words.owner();
  const region words = region::scratch(device, by_row.size, by_row.word_bytes);
  entry_kernels(device, by_row.word_bytes)["fetch_words"](at_least(by_row.size), by_row.words,
                                                          by_row.rows, by_row.size, by_row.codec,
                                                          reversed ? ~std::uint64_t{0} : 0, words);
  return {words, by_row.rows, by_row.size, by_row.word_bytes};
}

word_entries distinct(word_entries sorted, bool keep_last) {
  if (sorted.size == 0) {
    return sorted;
  }
  const context& device = sorted.words.owner();
  const library_program kernels = entry_kernels(device, sorted.word_bytes);
  const region flags = region::scratch(device, sorted.size, 1);
  kernels["flag_distinct"](at_least(sorted.size), sorted.words, sorted.rows, sorted.size,
                           std::uint32_t{keep_last}, flags);
  const selection chosen(flags, sorted.size);
  const std::size_t size = chosen.size();
  if (size == sorted.size) {
    return sorted;
  }
  word_entries kept{region::scratch(device, size, sorted.word_bytes),
                    region::scratch(device, size, sizeof(row)), size, sorted.word_bytes};
  kernels["keep_marked"](at_least(sorted.size), sorted.words, sorted.rows, sorted.size,
                         chosen.marks(), chosen.starts(), kept.words, kept.rows);
  return kept;
}

void decode(const word_entries& entries, std::uint32_t codec, const region& keys) {
  if (entries.size != 0) {
    entry_kernels(keys.owner(), entries.word_bytes)["decode"](at_least(entries.size), entries.words,
                                                              entries.size, codec, keys);
  }
}

void copy_rows(const word_entries& entries, const region& rows) {
  if (entries.rows.null()) {
    count_up(rows, entries.size);
  } else {
    rows.copy_from(entries.rows, entries.size * sizeof(row));
  }
}

void download_rows(const word_entries& entries, row* rows) {
  if (entries.rows.null()) {
    std::iota(rows, rows + entries.size, row{0});
  } else {
    entries.rows.download(rows, entries.size * sizeof(row));
  }
}

}  // namespace copse::detail
