// Columns in the capsules of Arrow's interface for Python.

#include "arrow_capsules.hpp"
#include "columns.hpp"
#include "interop/arrow_import.hpp"

namespace copse::python {

void bind_arrow(nb::class_<guarded_column>& columns) {
  columns
      .def_static(
          "of_arrow_array",
          [](const owner_pointer& owner, const nb::capsule& schema, const nb::capsule& array) {
            auto* type = struct_in<ArrowSchema>(schema, "arrow_schema");
            auto* values = struct_in<ArrowArray>(array, "arrow_array");
            return guarded_column{owner, detail::import_arrow(owner->device, type, values)};
          })
      // A producer's callbacks may be Python's code, which may call Copse.
      .def_static("of_arrow_stream",
                  [](const owner_pointer& owner, const nb::capsule& stream) {
                    auto* chunks = struct_in<ArrowArrayStream>(stream, "arrow_array_stream");
                    return guarded_column{owner, detail::import_arrow(owner->device, chunks)};
                  })
      .def(
          "__arrow_c_array__",
          [](const guarded_column& self, const nb::handle& /*requested_schema*/) {
            std::pair made{capsule_for<ArrowSchema>("arrow_schema"),
                           capsule_for<ArrowArray>("arrow_array")};
            auto* schema = static_cast<ArrowSchema*>(made.first.data());
            auto* array = static_cast<ArrowArray*>(made.second.data());
            call(*self.owner, [&] { self.inner.to_arrow(schema, array); });
            return made;
          },
          nb::arg("requested_schema").none() = nb::none());
}

}  // namespace copse::python
