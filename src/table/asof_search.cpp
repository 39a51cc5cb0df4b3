#include "table/asof_search.hpp"

#include <algorithm>
#include <array>

#include <copse/sorted_index.hpp>

#include "algorithms/entries.hpp"
#include "algorithms/transfer.hpp"
#include "runtime/tuning.hpp"
#include "table/few_order.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

/// The codes in order, and their rows, by time within a code. Either may be null.
word_entries in_order_of_codes(const timed_codes& side) {
  const context& device = side.codes.owner();
  const std::size_t size = side.times.size;
  const region none(device);
  const bool are_few = are_few_to_order(device, size);
  word_entries rows{side.codes, none, size, sizeof(row)};
  if (are_few) {
    const std::array key{ordered_field{{row_type, size, side.codes, none}, none},
                         ordered_field{side.times, none}};
    rows.rows = region::scratch(device, size, sizeof(row));
    few_in_order(std::span(key).last(side.codes.null() ? 1 : 2), rows.rows);
  } else {
    rows.rows = sort(words_in_order(side.times, none, false)).rows;
  }
  if (!rows.words.null() && !rows.rows.null()) {
    rows.words = region::scratch(device, size, sizeof(row));
    gatherer(side.codes, size, sizeof(row), nullptr)(rows.rows, size, rows.words);
  }
  return rows.words.null() || are_few ? rows : sort(rows);
}

}  // namespace

shared_column asof_search::keys_of(const timed_codes& side, std::int32_t step) const {
  const context& device = side.codes.owner();
  const std::size_t count = side.times.size;
  // Only a code with a 64-bit time needs more than one word.
  const bool wide = !right_.codes.null() && bytes_of(side.times.type) == 8;
  shared_column keys = new_column(device, count, {scalar::u64, wide ? scalar::u64 : scalar::none});
  library_program(device, {"table/asof_keys.cl"})["form_keys"](
      at_least(count), side.codes, side.times.elements, count, number_of(side.times.type.first),
      step, std::uint32_t{wide}, keys.memory(device));
  return keys;
}

region asof_search::search(const timed_codes& left, bool later, bool exact) const {
  const context& device = left.codes.owner();
  std::unique_lock lock(building_);
  const any_index& index =
      index_ ? *index_
             : index_.emplace(device, sorted_index_descriptor, keys_of(right_, 0), std::nullopt);
  lock.unlock();
  const shared_column keys = keys_of(left, exact ? 0 : later ? 1 : -1);
  return filled_column(
             device, keys.size, row_type,
             [&](const typed_output& found) {
               index.answer(later ? query::ceiling : query::floor, views_of({&keys, 1}), found);
             })
      .memory(device);
}

region asof_search::bisect(const timed_codes& left, bool later, bool exact) const {
  const context& device = left.codes.owner();
  const std::size_t rights = right_.times.size;
  std::unique_lock lock(building_);
  if (!by_code_) {
    by_code_ = in_order_of_codes(right_);
  }
  const word_entries& sorted = by_code_.value();
  lock.unlock();
  const std::size_t count = left.times.size;
  region found = region::scratch(device, count, sizeof(row));
  asof_kernels(left)["bisect_rows"](at_least(count), left.codes, left.times.elements, count,
                                    sorted.words, sorted.rows, right_.times.elements,
                                    static_cast<std::uint32_t>(rights), std::uint32_t{later},
                                    std::uint32_t{exact}, found);
  return found;
}

shared_column asof_search::match(const timed_codes& left, direction way, bool exact,
                                 std::uint64_t most_apart) const {
  const context& device = left.codes.owner();
  const std::size_t count = left.times.size;
  const asof_sweep sweep{left, right_, groups_};
  const bool bisects = device.device().kind != device_kind::cpu &&
                       std::max(count, right_.times.size) < tuning_of(device).brief_max_rows;
  const bool sweeps = !bisects && sweep.applies();
  const auto closest = [&](bool later) {
    return way == (later ? direction::backward : direction::forward) ? region(device)
           : bisects                                                 ? bisect(left, later, exact)
           : sweeps                                                  ? sweep.closest(later, exact)
                                                                     : search(left, later, exact);
  };
  const region earlier = closest(false);
  const region later = closest(true);
  shared_column rows = new_column(device, count, row_type);
  asof_kernels(left)["choose_rows"](at_least(count), left.codes, left.times.elements, count,
                                    right_.codes, right_.times.elements, earlier, later,
                                    std::uint32_t{exact}, most_apart, rows.memory(device));
  return rows;
}

}  // namespace copse::detail
