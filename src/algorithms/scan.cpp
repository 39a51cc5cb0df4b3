#include "algorithms/scan.hpp"

#include <algorithm>

#include <launch/shares.h>

#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/key_type.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

library_program tile_kernels(const number_column& numbers, operation wanted, bool checked = false) {
  std::vector<library_program::number> defines;
  if (numbers.type != scalar::u64 || wanted != operation::sum || checked) {
    defines = fitting_for(numbers, wanted);
    defines.push_back({"ANY_SCAN", 1});
  }
  return {numbers.elements.owner(), {"algorithms/scan.cl"}, defines};
}

}  // namespace

std::vector<library_program::number> fitting_for(const number_column& numbers, operation wanted) {
  if (numbers.count < tuning_of(numbers.elements.owner()).fitted_min_queries) {
    return {};
  }
  return {{"FIXED_TYPE", static_cast<std::size_t>(numbers.type)},
          {"FIXED_OPERATION", static_cast<std::size_t>(wanted)}};
}

std::size_t reduction_tile(const device_info& device) {
  return group_items(device) * COPSE_SCAN_SHARE(group_items(device));
}

std::size_t reduce_tiles(const number_column& numbers, operation wanted, const region& results) {
  const device_info& device = results.owner().device();
  const std::size_t tiles =
      std::max<std::size_t>(divide_up(numbers.count, reduction_tile(device)), 1);
  tile_kernels(numbers, wanted)["reduce_tiles"](
      at_least(tiles * group_items(device)), numbers.elements, numbers.count,
      static_cast<std::uint32_t>(numbers.type), wanted, results);
  return tiles;
}

void reduce_to_one(number_column numbers, operation wanted, const region& result) {
  const scalar type = result_of(numbers.type, wanted);
  const std::size_t tile = reduction_tile(result.owner().device());
  while (numbers.count > tile) {
    const region results =
        region::scratch(result.owner(), divide_up(numbers.count, tile), bytes_of(type));
    numbers = {results, reduce_tiles(numbers, wanted, results), type};
  }
  reduce_tiles(numbers, wanted, result);
}

void exclusive_scan(const number_column& numbers, const region& sums, std::size_t length,
                    const overflow_check* check) {
  const context& device = sums.owner();
  const std::size_t tiles = divide_up(length, reduction_tile(device.device()));
  region starts(device);
  if (tiles > 1) {
    // Signed sums have the same bits.
    const scalar type = is_floating(numbers.type) ? numbers.type : scalar::u64;
    starts = region::scratch(device, tiles, bytes_of(type));
    const std::size_t summed = reduce_tiles(
        {numbers.elements, numbers.count, bytes_of(numbers.type) == 8 ? type : numbers.type},
        operation::sum, starts);
    exclusive_scan({starts, summed, type}, starts, tiles);
  }
  tile_kernels(numbers, operation::sum, check != nullptr)["scan_tiles"](
      at_least(tiles * group_items(device.device())), numbers.elements, numbers.count,
      static_cast<std::uint32_t>(numbers.type), starts, sums, length,
      check != nullptr ? check->least() : std::int64_t{0},
      check != nullptr ? check->flag() : region(device));
}

void checked_scan(const number_column& numbers, const region& sums, const data_type& of_sums) {
  if (is_floating(numbers.type) || !sum_may_overflow(numbers.type, numbers.count)) {
    return exclusive_scan(numbers, sums, numbers.count + 1);
  }
  const overflow_check check(sums.owner(), of_sums);
  exclusive_scan(numbers, sums, numbers.count + 1, &check);
  check.throw_if_raised();
}

void exclusive_scan(const region& values, std::size_t count) {
  exclusive_scan({values, count, scalar::u64}, values, count);
}

std::uint64_t scan_with_total(const region& values, std::size_t count) {
  exclusive_scan({values, count, scalar::u64}, values, count + 1);
  return values.element<std::uint64_t>(count);
}

}  // namespace copse::detail
