// The comparisons of columns start here, since a category's order is a table's matter.

#include <copse/arithmetic.hpp>

#include "algorithms/comparisons.hpp"
#include "table/categories.hpp"

namespace copse::detail {

column operate(relation wanted, const operand& left, const operand& right) {
  // The categories of several chunks lie end to end. Once each is there once, codes are ranks.
  const auto ranked = [&](const operand& given) {
    const column* values = std::get_if<column>(&given);
    return values != nullptr && values->type().ordered() && is_about_order(wanted)
               ? operand(with_distinct_categories(*values))
               : given;
  };
  return compared(wanted, ranked(left), ranked(right));
}

}  // namespace copse::detail
