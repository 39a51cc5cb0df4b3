#include <copse/reduce.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/decimal_halves.hpp"
#include "algorithms/masks.hpp"
#include "algorithms/scan.hpp"
#include "column/moves.hpp"

namespace copse::detail {

column column_prefix_sums(const context& device, const column& values) {
  check_columns(device, {&values, 1});
  const data_type type = sum_type(values.type());
  const std::size_t count = values.size();
  const shared_column sums = new_column(device, count + 1, stored(type));
  const region results = sums.memory(device);
  if (count == 0 || family_of(values.type()) == type_family::null) {
    results.fill(0, sums.size * bytes_of(sums.type));
    return make_column(device, type, {sums});
  }
  const auto [numbers, nulls] = readable_parts(decoded(values));
  if (type.id() == type_id::decimal) {
    // The first sum past 38 digits is past them modulo 2^128 too.
    const overflow_check check(device, type);
    join_decimals(scan_halves(split_decimals(numbers.memory(device), numbers.type, count,
                                             nulls ? nulls->memory(device) : region(device))),
                  results, check.flag());
    if (numbers.type == wide_type) {
      check.throw_if_raised();
    }
  } else {
    checked_scan({filled(device, numbers, nulls, 0).memory(device), count, numbers.type.first},
                 results, type);
  }
  return make_column(device, type, {sums});
}

}  // namespace copse::detail
