// The public reductions of columns. They lie here since a category's order is a table's matter.

#include <copse/reduce.hpp>

#include "algorithms/reduce_columns.hpp"
#include "table/ordering.hpp"

namespace copse::detail {

column column_statistic(const context& device, const std::optional<column>& codes,
                        std::size_t groups, const column& values, statistic wanted) {
  check_columns(device, {&values, 1});
  if (values.type().id() != type_id::category || wanted == statistic::sum ||
      wanted == statistic::mean) {
    return reduce_values_by(codes, groups, values, wanted);
  }
  const category_ranks places(values);
  return places.with_ranks(reduce_values_by(codes, groups, places.ranks(values), wanted));
}

column column_counts(const context& device, const column& codes, std::size_t groups) {
  check_columns(device, {&codes, 1});
  return count_rows_by(codes, groups);
}

}  // namespace copse::detail
