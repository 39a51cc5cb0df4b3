#include "algorithms/argsort.hpp"

#include <vector>

#include "algorithms/entries.hpp"
#include "algorithms/gather_text.hpp"
#include "algorithms/select.hpp"
#include "algorithms/sort_text.hpp"
#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/output_place.hpp"
#include "column/words.hpp"

namespace copse::detail {
namespace {

/// Sorts the rows stably by one more column. Null rows are in input order, here and in the result.
region refined(region rows, const device_column& key, order wanted) {
  const bool reversed = wanted == order::descending;
  if (!is_text(key.type)) {
    return sort(words_in_order(key, rows, reversed)).rows;
  }
  if (rows.null()) {
    rows = region::scratch(rows.owner(), key.size, sizeof(row));
    count_up(rows, key.size);
  }
  sort_by_text(key, rows, reversed);
  return rows;
}

void check_sortable(std::span<const typed_column> key) {
  check_row_count(key.empty() ? 0 : key.front().size);
  check_key(key);
}

}  // namespace

void sort_rows(const context& device, std::span<const typed_column> key, order wanted,
               const typed_output& out) {
  sort_rows(device, key, std::vector(key.size(), wanted), out);
}

void sort_rows(const context& device, std::span<const typed_column> key,
               std::span<const order> wanted, const typed_output& out) {
  check_sortable(key);
  check_column(out, key_type_of<row>(), "rows");
  check_output(key.front(), 0, out, 0);
  region rows(device);
  for (std::size_t i = key.size(); i-- != 0;) {
    rows = refined(rows, on_device(device, key[i]), wanted[i]);
  }
  const word_entries result{region(device), rows, out.size, 0};
  if (out.device == nullptr) {
    return download_rows(result, static_cast<row*>(out.host));
  }
  const output_place place(device, out, sizeof(row));
  copy_rows(result, place.memory());
  place.finish();
}

void sort_elements(const context& device, const typed_column& keys, order wanted,
                   const typed_output& out) {
  check_sortable({&keys, 1});
  check_column(out, keys.type, "results");
  check_output(keys, bytes_of(keys.type), out, bytes_of(keys.type));
  const device_column given = on_device(device, keys);
  const word_entries ordered =
      sort(words_in_order(given, region(device), wanted == order::descending));
  const output_place place(device, out, ordered.word_bytes);
  if (ordered.rows.null()) {
    place.memory().copy_from(given.elements, keys.size * ordered.word_bytes);
  } else if (wanted == order::ascending && !is_floating(keys.type.first) &&
             !is_floating(keys.type.second)) {
    decode(ordered, codec_of(keys.type), place.memory());
  } else {
    // The word of a float has lost the sign of a zero, and which NaN it was.
    gatherer(given.elements, keys.size, ordered.word_bytes, nullptr)(ordered.rows, keys.size,
                                                                     place.memory());
  }
  place.finish();
}

text_buffers sort_strings(const context& device, const typed_column& text, order wanted) {
  check_row_count(text.size);
  check_column(text, {scalar::text}, "keys");
  const device_column given = on_device(device, text);
  return gather_text(given, refined(region(device), given, wanted), text.size);
}

}  // namespace copse::detail
