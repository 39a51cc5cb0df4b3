#include "algorithms/masks.hpp"

#include <algorithm>
#include <vector>

#include "algorithms/transfer.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

// Fetching so many takes no longer than fetching one, and spares a fill and a launch.
constexpr std::size_t most_fetched_rows = 2048;

template <class Number>
Number largest_on_host(const context& device, const typed_column& numbers) {
  if (numbers.size == 0) {
    return 0;
  }
  std::vector<Number> fetched(numbers.size);
  on_device(device, numbers).elements.download(fetched.data(), fetched.size() * sizeof(Number));
  return std::ranges::max(fetched);
}

kernel masker(const context& device, std::string_view name) {
  return library_program(device, {"algorithms/masks.cl"})[name];
}

kernel null_kernel(const context& device, std::string_view name) {
  return library_program(device, {"algorithms/missing.cl"})[name];
}

}  // namespace

shared_column flag_equal(const context& device, const typed_column& integers, std::uint64_t wanted,
                         bool equal) {
  shared_column flags = new_column(device, integers.size, mask_type);
  masker(device, "flag_equal")(at_least(integers.size), on_device(device, integers).elements,
                               integers.size, number_of(integers.type.first), wanted,
                               std::uint32_t{equal}, flags.memory(device));
  return flags;
}

shared_column flag_nans(const context& device, const typed_column& floats) {
  shared_column flags = new_column(device, floats.size, mask_type);
  null_kernel(device, "flag_nans")(at_least(floats.size), on_device(device, floats).elements,
                                   floats.size, number_of(floats.type.first), flags.memory(device));
  return flags;
}

std::uint32_t largest(const context& device, const typed_column& mask_or_rows) {
  const bool wide = mask_or_rows.type != mask_type;
  check_column(mask_or_rows, wide ? row_type : mask_type, "numbers");
  if (mask_or_rows.device != nullptr && mask_or_rows.size <= most_fetched_rows) {
    return wide ? largest_on_host<row>(device, mask_or_rows)
                : largest_on_host<std::uint8_t>(device, mask_or_rows);
  }
  const std::size_t items = group_items(device.device());
  // Enough that the atomics at the end cost little.
  const std::uint32_t share = items == 1 ? 16384 : 32;
  const region found = region::zeroed(device, 1, sizeof(std::uint32_t));
  for_each_piece(
      device, {&mask_or_rows, 1}, 0, [&](std::size_t, std::span<const device_column> piece) {
        masker(device, "find_largest")(at_least(divide_up(piece[0].size, items * share) * items),
                                       piece[0].elements, piece[0].size, std::uint32_t{wide}, share,
                                       found);
      });
  return found.element<std::uint32_t>();
}

shared_column filled(const context& device, const shared_column& numbers, const row_mask& mask,
                     std::uint64_t bits) {
  if (!mask) {
    return numbers;
  }
  check_numbers(numbers, "numbers");
  check_lengths(numbers, *mask);
  shared_column results = new_column(device, numbers.size, numbers.type);
  masker(device, "overwrite")(at_least(numbers.size), numbers.memory(device), numbers.size,
                              number_of(numbers.type.first), mask->memory(device), bits,
                              results.memory(device));
  return results;
}

row_mask either(const context& device, const row_mask& one, const row_mask& other) {
  return one ? filled(device, *one, other, 1) : other;
}

row_mask except(const context& device, const row_mask& one, const row_mask& other) {
  return one ? filled(device, *one, other, 0) : one;
}

kept_rows::kept_rows(const context& device, const row_mask& dropped)
    : device_(device), dropped_(dropped) {
  if (!dropped) {
    return;
  }
  check_row_count(dropped->size);
  const selection& kept =
      kept_.emplace(flag_equal(device, *dropped, 0).memory(device), dropped->size);
  if (kept.size() != dropped->size) {
    kept.list(rows_.emplace(new_column(device, kept.size(), row_type)).memory(device));
  }
}

shared_column kept_rows::of(const shared_column& elements) const {
  return rows_ ? gathered(device_, elements, *rows_) : elements;
}

shared_column kept_rows::ranks() const {
  const std::size_t count = dropped_.value().size;
  const selection& kept = kept_.value();
  shared_column before = new_column(device_, count + 1, row_type);
  null_kernel(device_, "rank_rows")(at_least(count + 1), kept.marks(), kept.starts(), count,
                                    static_cast<std::uint32_t>(kept.size()),
                                    before.memory(device_));
  return before;
}

shared_column kept_rows::spread(const shared_column& answers) const {
  if (!rows_) {
    return answers;
  }
  const shared_column places = ranks();
  return filled(device_, gathered(device_, answers, places.slice(0, places.size - 1)), dropped_,
                npos);
}

shared_column kept_rows::spread_offsets(const shared_column& offsets) const {
  return rows_ ? gathered(device_, offsets, ranks()) : offsets;
}

}  // namespace copse::detail
