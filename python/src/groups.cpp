// Groups of rows, and their statistics. Rows are `uint32` on the device.

#include "columns.hpp"
#include "table/heads.hpp"

namespace copse::python {
namespace {

using namespace detail;
using held_groups = const guarded<grouping>&;
using optional_column = std::optional<guarded_column>;

guarded_column as_rows(const owner_pointer& owner, const shared_column& rows) {
  return {owner, rows_column(owner->device, rows)};
}

void bind_requests(nb::module_& core) {
  nb::enum_<statistic>(core, "Statistic")
      .value("count", statistic::count)
      .value("sum", statistic::sum)
      .value("min", statistic::minimum)
      .value("max", statistic::maximum)
      .value("mean", statistic::mean)
      .value("var", statistic::var)
      .value("std", statistic::std)
      .value("median", statistic::median)
      .value("quantile", statistic::quantile)
      .value("nunique", statistic::nunique)
      .value("first", statistic::first)
      .value("last", statistic::last)
      .value("corr", statistic::corr);
  nb::class_<request>(core, "Request")
      .def(
          "__init__",
          [](request* self, statistic wanted, const optional_column& values,
             const optional_column& other, std::optional<double> number,
             const std::optional<std::string>& name, const std::optional<std::string>& other_name) {
            const auto inner = [](const optional_column& one) {
              return one ? std::optional(one->inner) : std::nullopt;
            };
            new (self) request{wanted, inner(values), inner(other), number,
                               name ? request_label(*name, other_name) : ""};
          },
          nb::arg(), nb::arg("values") = nb::none(), nb::arg("other") = nb::none(),
          nb::arg("number") = nb::none(), nb::arg("name") = nb::none(),
          nb::arg("other_name") = nb::none());
}

}  // namespace

void bind_groups(nb::module_& core) {
  bind_requests(core);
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
      .def("__len__", [](held_groups self) { return self.inner.size(); })
      .def("codes", [](held_groups self) { return as_rows(self.owner, self.inner.codes()); })
      .def("firsts", [](held_groups self) { return as_rows(self.owner, self.inner.firsts()); })
      .def("counts",
           [](held_groups self) {
             return guarded_call(
                 self.owner, [&] { return statistic_by(self.inner.rows(), {statistic::count}); });
           })
      .def("reduce",
           [](held_groups self, const request& asked) {
             return guarded_call(self.owner,
                                 [&] { return statistic_by(self.inner.rows(), asked); });
           })
      .def("head", [](held_groups self, std::size_t count, const column_list& by, bool descending) {
        return as_rows(self.owner, call(*self.owner, [&] {
                         return heads_of(self.inner, count, columns_of(by),
                                         descending ? order::descending : order::ascending);
                       }));
      });
  // With `fetches_keys`, they go before the results, and there are no first rows.
  core.def("aggregate", [](const owner_pointer& owner, const column_list& given, std::size_t rows,
                           const std::vector<request>& requests, bool fetches_keys) {
    const aggregated found = call(*owner, [&] {
      const std::vector<column> key = columns_of(given);
      aggregated all = aggregate_by(owner->device, key, rows, requests);
      if (fetches_keys && all.firsts) {
        const std::vector<column> keys = keys_at(key, *std::exchange(all.firsts, std::nullopt));
        all.results.insert(all.results.begin(), keys.begin(), keys.end());
      }
      return all;
    });
    return std::pair(found.firsts ? optional_column({owner, *found.firsts}) : std::nullopt,
                     guarded_all(owner, found.results));
  });
}

}  // namespace copse::python
