// The calls on intervals. Each is a method of its left side.

#include "joins.hpp"
#include "table/interval_clusters.hpp"
#include "table/overlap_index.hpp"

namespace copse::python {

void bind_ranges(nb::module_& core) {
  using namespace detail;
  using side = guarded<interval_columns>;
  nb::class_<side>(core, "Intervals")
      .def(
          "__init__",
          [](side* self, const column_list& key, const guarded_column& lows,
             const std::optional<guarded_column>& highs) {
            new (self) side{
                lows.owner,
                {columns_of(key), lows.inner, highs ? std::optional(highs->inner) : std::nullopt}};
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def(
          "overlap_join",
          [](const side& left, const side& right, bool half_open, how kind, const place& where) {
            return joined(left.owner, where, [&](const wide_room& wide) {
              return index_for(left.inner, right.inner, {half_open})->pairs(left.inner, kind, wide);
            });
          })
      .def("count_overlaps",
           [](const side& left, const side& right, bool half_open, const place& where) {
             return guarded_call(left.owner, [&] {
               return where.rows(
                   left.owner->device,
                   index_for(left.inner, right.inner, {half_open})->counts(left.inner));
             });
           })
      .def("nearest_join",
           [](const side& left, const side& right, bool half_open, const place& where) {
             return call(*left.owner, [&] {
               const nearest_columns found =
                   index_for(left.inner, right.inner, {half_open})->nearest(left.inner);
               return join_answer({left.owner, where.rows(left.owner->device, found.rows)},
                                  {left.owner, found.distances});
             });
           })
      .def("cluster", [](const side& self, const distance& gap, const place& where) {
        return guarded_call(self.owner, [&] {
          return where.rows(self.owner->device, cluster_codes(self.inner, gap));
        });
      });
}

}  // namespace copse::python
