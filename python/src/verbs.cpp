// The library's calls on columns, but for the joins. Rows that Python passes on to another call are
// `uint32` on the device.

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/take.hpp"
#include "columns.hpp"
#include "table/grouping.hpp"
#include "table/ordering.hpp"
#include "table/searches.hpp"

namespace copse::python {
namespace {

using namespace detail;

column rows_column(const context& device, const shared_column& rows) {
  return answer_column(device, rows, destination::device);
}

void bind_groups(nb::module_& core) {
  using groups = const guarded<grouping>&;
  nb::enum_<statistic>(core, "Statistic")
      .value("sum", statistic::sum)
      .value("mean", statistic::mean)
      .value("min", statistic::minimum)
      .value("max", statistic::maximum);
  nb::class_<guarded<grouping>>(core, "Groups")
      .def_static(
          "of",
          [](const column_list& key, bool nulls_equal, bool sorted, bool missing_apart,
             bool with_codes) {
            return guarded_call(key.at(0).owner, [&] {
              return grouping(columns_of(key),
                              {null_keys{nulls_equal}, sorted, missing_apart, with_codes});
            });
          },
          nb::arg(), nb::kw_only(), nb::arg("nulls_equal") = true, nb::arg("sorted") = false,
          nb::arg("missing_apart") = false, nb::arg("with_codes") = true)
      .def("__len__", [](groups self) { return self.inner.size(); })
      .def("codes",
           [](groups self) {
             return guarded_column{self.owner, rows_column(self.owner->device, self.inner.codes())};
           })
      .def(
          "firsts",
          [](groups self) {
            return guarded_column{self.owner, rows_column(self.owner->device, self.inner.firsts())};
          })
      .def(
          "counts",
          [](groups self) { return guarded_call(self.owner, [&] { return self.inner.counts(); }); })
      .def("reduce", [](groups self, const guarded_column& values, statistic wanted) {
        return guarded_call(self.owner, [&] { return self.inner.reduce(values.inner, wanted); });
      });
}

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
  core.def("argsort", [](const column_list& key, std::size_t line) {
    const owner_pointer& owner = key.at(0).owner;
    return guarded_call(owner, [&] {
      const std::vector<column> columns = columns_of(key);
      return rows_column(owner->device, line >= columns[0].size() ? sorted_rows(columns)
                                                                  : sorted_lines(columns, line));
    });
  });
}

}  // namespace

void bind_verbs(nb::module_& core) {
  bind_groups(core);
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
