#include "table/asof_search.hpp"

#include <algorithm>

#include <copse/sorted_index.hpp>

#include "runtime/tuning.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

// A sweep of fewer left rows spends its time on passing the right ones.
constexpr std::size_t most_right_rows_per_left = 128;
// About so many sweeps take as long as indexing the right rows.
constexpr std::size_t most_short_sweeps = 32;

}  // namespace

bool asof_search::affords_sweep(std::size_t left_rows) const {
  return left_rows >= right_.times.size / most_right_rows_per_left ||
         short_probes_++ < most_short_sweeps;
}

shared_column asof_search::keys_of(const timed_codes& side, std::int32_t step) const {
  const context& device = side.codes.owner();
  const std::size_t count = side.times.size;
  // Only a code with a 64-bit time needs more than one word.
  const bool wide = !right_.codes.null() && bytes_of(right_.times.type) == 8;
  shared_column keys = new_column(device, count, {scalar::u64, wide ? scalar::u64 : scalar::none});
  library_program(device, {"table/asof_keys.cl"})["form_keys"](
      at_least(count), side.codes, side.times.elements, count, number_of(side.times.type.first),
      step, std::uint32_t{wide}, keys.memory(device));
  return keys;
}

any_index asof_search::indexed_right() const {
  const context& device = right_.codes.owner();
  const timeline right(right_, groups_);
  const std::size_t size = right.size();
  std::optional<shared_column> rows;
  if (!right.rows().null()) {
    rows = new_column(device, size, row_type);
    rows->memory(device).copy_from(right.rows(), size * sizeof(row));
  }
  return {device, sorted_index_descriptor,
          keys_of({right.codes(), {{scalar::u64}, size, right.times(), region(device)}}, 0), rows};
}

region asof_search::search(const timed_codes& left, bool later, bool exact) const {
  const context& device = left.codes.owner();
  std::unique_lock lock(building_);
  const any_index& index = index_ ? *index_ : index_.emplace(indexed_right());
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
  std::unique_lock lock(building_);
  const timeline& right = ordered_ ? *ordered_ : ordered_.emplace(right_, groups_);
  lock.unlock();
  const std::size_t count = left.times.size;
  region found = region::scratch(device, count, sizeof(row));
  asof_kernels(left)["bisect_rows"](at_least(count), left.codes, left.times.elements, count,
                                    right.starts(), right.rows(), right.times(),
                                    std::uint32_t{later}, std::uint32_t{exact}, found);
  return found;
}

shared_column asof_search::match(const timed_codes& left, direction way, bool exact,
                                 std::uint64_t most_apart) const {
  const context& device = left.codes.owner();
  const std::size_t count = left.times.size;
  const asof_sweep sweep{left, right_, groups_};
  const bool bisects = device.device().kind != device_kind::cpu &&
                       std::max(count, right_.times.size) < tuning_of(device).brief_max_rows;
  const bool sweeps = !bisects && affords_sweep(count) && sweep.applies();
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
