// The public calls that go by the order of `column`s, or give them one.

#include <copse/sort.hpp>

#include <copse/error.hpp>
#include <copse/select.hpp>

#include "algorithms/column_rows.hpp"
#include "algorithms/take.hpp"
#include "column/moves.hpp"
#include "table/key_table.hpp"
#include "table/ordering.hpp"

namespace copse {
namespace detail {

buffer sort_untyped_rows(std::span<const column> key, order wanted) {
  return sorted_rows(key, wanted).release();
}

buffer sort_untyped_rows(std::span<const column> key, std::span<const order> wanted) {
  return sorted_rows(key, wanted).release();
}

column sort_column(const context& device, const column& values, order wanted) {
  check_columns(device, {&values, 1});
  check_row_count(values.size());
  const column placed = values.to_device();
  const auto& [elements, nulls] = state_of(placed).on_device;
  if (nulls || !is_key(elements.type) || values.type().id() == type_id::category) {
    return gathered(placed, sorted_rows({&placed, 1}, wanted));
  }
  return column_like(placed, {filled_column(device, values.size(), elements.type,
                                            [&, &given = elements](const typed_output& out) {
                                              sort_elements(device, given, wanted, out);
                                            })});
}

}  // namespace detail

column column::from_codes(const column& codes, const column& categories, bool ordered) {
  using namespace detail;
  const copse::context& device = codes.context();
  check_columns(device, {&categories, 1});
  const data_type type = data_type::category(categories.type(), ordered);
  const column values = categories.to_device();
  if (ordered && key_table({&values, 1}, null_keys::equal).size() != values.size()) {
    throw usage_error("a value repeats among the ordered categories; give each once");
  }
  const column each_once = make_column(
      device, type, {{first_rows(device, values.size()), row_type}, device_nulls(values)}, values);
  return take_rows({&each_once, 1}, codes).front();
}

}  // namespace copse
