// The answers for each row: of its window in time, and of its place in its group.

#include "column/moves.hpp"
#include "columns.hpp"
#include "table/group_rows.hpp"
#include "table/time_windows.hpp"

namespace copse::python {
namespace {

using namespace detail;
using held_windows = guarded<std::shared_ptr<const time_windows>>;
using held_rows = guarded<std::shared_ptr<const group_rows>>;

}  // namespace

void bind_windows(nb::module_& core) {
  nb::enum_<closed>(core, "Closed")
      .value("right", closed::right)
      .value("left", closed::left)
      .value("both", closed::both)
      .value("none", closed::none);
  nb::enum_<rank_method>(core, "RankMethod")
      .value("average", rank_method::average)
      .value("min", rank_method::min)
      .value("max", rank_method::max)
      .value("first", rank_method::first)
      .value("dense", rank_method::dense);
  nb::class_<held_windows>(core, "Windows")
      .def_static("of",
                  [](const column_list& by, const guarded_column& times, const distance& window,
                     closed ends) {
                    return guarded_call(times.owner, [&] {
                      return std::make_shared<const time_windows>(columns_of(by), times.inner,
                                                                  window, ends);
                    });
                  })
      .def("reduce", [](const held_windows& self, const request& asked) {
        return guarded_call(self.owner, [&] { return self.inner->of(asked); });
      });
  nb::class_<held_rows>(core, "GroupRows")
      .def_static(
          "of",
          [](const guarded<grouping>& groups) {
            return held_rows{groups.owner, std::make_shared<const group_rows>(groups.inner)};
          })
      .def("reduce",
           [](const held_rows& self, const request& asked) {
             return guarded_call(self.owner, [&] { return self.inner->running(asked); });
           })
      .def("shifted_rows",
           [](const held_rows& self, const guarded_column& values, std::int64_t by) {
             return guarded_call(self.owner, [&] {
               return rows_column(self.owner->device, self.inner->shifted_rows(values.inner, by));
             });
           })
      .def("ranks", [](const held_rows& self, const guarded_column& values, rank_method method,
                       bool descending) {
        return guarded_call(self.owner, [&] {
          return self.inner->ranks(values.inner, method,
                                   descending ? order::descending : order::ascending);
        });
      });
}

}  // namespace copse::python
