// What an Array computes and selects.

#include "algorithms/filter.hpp"
#include "columns.hpp"

namespace copse::python {

void bind_arrays(nb::module_& core) {
  core.def("select_rows", [](const column_list& columns, const guarded_column& chosen) {
    return guarded_all(chosen.owner, call(*chosen.owner, [&] {
                         return detail::select_rows(columns_of(columns), chosen.inner);
                       }));
  });
  core.def("stride_rows", [](const owner_pointer& owner, const column_list& columns,
                             std::size_t first, std::size_t count, std::ptrdiff_t step) {
    return guarded_all(owner, call(*owner, [&] {
                         return detail::stride_rows(columns_of(columns), first, count, step);
                       }));
  });
}

}  // namespace copse::python
