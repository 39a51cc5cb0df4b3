// Tables of named columns, and the calls on them.

#include <copse/table.hpp>

#include "columns.hpp"

namespace copse::python {
namespace {

using guarded_table = guarded<table>;
using held_table = const guarded_table&;
using name_list = std::vector<std::string>;

void bind_table(nb::module_& core) {
  nb::class_<guarded_table>(core, "Table")
      .def_static("of",
                  [](const owner_pointer& owner, name_list names, const column_list& columns) {
                    return guarded_table{owner, table(std::move(names), columns_of(columns))};
                  })
      .def("__len__", [](held_table self) { return self.inner.size(); })
      .def("__contains__",
           [](held_table self, std::string_view name) { return self.inner.contains(name); })
      .def("__getitem__",
           [](held_table self, std::string_view name) {
             return guarded_column{self.owner, self.inner[name]};
           })
      .def_prop_ro("names", [](held_table self) { return self.inner.names(); })
      .def_prop_ro("columns",
                   [](held_table self) { return guarded_all(self.owner, self.inner.columns()); })
      .def("select",
           [](held_table self, const name_list& names) {
             return guarded_table{self.owner, self.inner.select(names)};
           })
      .def("assign",
           [](held_table self, held_table more) {
             return guarded_table{self.owner, self.inner.assign(more.inner)};
           })
      .def("to_device", [](held_table self) {
        return guarded_call(self.owner, [&] { return self.inner.to_device(); });
      });
}

}  // namespace

void bind_tables(nb::module_& core) { bind_table(core); }

}  // namespace copse::python
