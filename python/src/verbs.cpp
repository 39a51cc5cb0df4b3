// The library's calls on columns, but for the groups and the joins. Rows that Python passes on to
// another call are `uint32` on the device.

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/take.hpp"
#include "columns.hpp"
#include "table/ordering.hpp"
#include "table/searches.hpp"

namespace copse::python {
namespace {

using namespace detail;

void bind_searches(nb::module_& core) {
  core.def("isin", [](const column_list& asked, const column_list& known, bool finds_nulls,
                      bool finds_nans, bool invert, const place& where) {
    return guarded_call(asked.at(0).owner, [&] {
      return is_among(columns_of(asked), columns_of(known),
                      {null_keys{finds_nulls}, finds_nans, invert}, where.destination());
    });
  });
  const auto ranks = [](const column_list& asked, const column_list& known,
                        const std::optional<guarded_column>& sorter, bool upper,
                        const place& where) {
    return guarded_call(asked.at(0).owner, [&] {
      return where.widened(ranks_among(columns_of(asked), columns_of(known),
                                       sorter ? std::optional(sorter->inner) : std::nullopt, upper,
                                       where.destination()));
    });
  };
  core.def("searchsorted", ranks, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  nb::enum_<order>(core, "Order")
      .value("ascending", order::ascending)
      .value("descending", order::descending);
  core.def("argsort",
           [](const column_list& key, const std::vector<order>& wanted, std::size_t line) {
             const owner_pointer& owner = key.at(0).owner;
             return guarded_call(owner, [&] {
               const std::vector<column> columns = columns_of(key);
               return rows_column(owner->device, line >= columns[0].size()
                                                     ? sorted_rows(columns, wanted)
                                                     : sorted_lines(columns, wanted, line));
             });
           });
}

}  // namespace

void bind_verbs(nb::module_& core) {
  bind_searches(core);
  core.def("positions", [](const guarded_column& rows, const place& where) {
    return guarded_call(rows.owner, [&] {
      return where.rows(rows.owner->device, state_of(rows.inner.to_device()).on_device.values);
    });
  });
  core.def("take", [](const column_list& columns, const guarded_column& rows) {
    return guarded_all(
        rows.owner, call(*rows.owner, [&] { return take_rows(columns_of(columns), rows.inner); }));
  });
  core.def("in_one_type", [](const guarded_column& one, const guarded_column& other) {
    return guarded_all(one.owner,
                       call(*one.owner, [&] { return in_one_type(one.inner, other.inner); }));
  });
  core.def("concatenate", [](const column_list& columns) {
    return guarded_call(columns.at(0).owner, [&] { return concatenated(columns_of(columns)); });
  });
}

}  // namespace copse::python
