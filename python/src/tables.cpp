// Tables of named columns, and the calls on them.

#include <functional>

#include <nanobind/stl/filesystem.h>

#include "arrow_capsules.hpp"
#include "columns.hpp"
#include "interop/arrow_import.hpp"
#include "io/table_layout.hpp"
#include "table/merge.hpp"
#include "table/table_rows.hpp"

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
      .def_static("of_arrow_stream",
                  [](const owner_pointer& owner, const nb::capsule& stream) {
                    // A producer's callbacks may be Python's code, so the GIL is kept.
                    auto* batches = struct_in<ArrowArrayStream>(stream, "arrow_array_stream");
                    return guarded_table{owner, detail::import_batches(owner->device, batches)};
                  })
      .def("arrow_stream",
           [](held_table self) {
             nb::capsule made = capsule_for<ArrowArrayStream>("arrow_array_stream");
             auto* stream = static_cast<ArrowArrayStream*>(made.data());
             call(*self.owner, [&] { self.inner.to_arrow(stream); });
             return made;
           })
      .def_static(
          "check_file",
          [](const std::filesystem::path& path) { without_gil([&] { detail::read_table(path); }); })
      .def_static("load",
                  [](const owner_pointer& owner, const std::filesystem::path& path) {
                    return guarded_call(owner, [&] { return table::load(owner->device, path); });
                  })
      .def("save",
           [](held_table self, const std::filesystem::path& path) {
             call(*self.owner, [&] { self.inner.save(path); });
           })
      .def("to_device", [](held_table self) {
        return guarded_call(self.owner, [&] { return self.inner.to_device(); });
      });
}

guarded_column rows_for_take(const owner_pointer& owner, const detail::shared_column& rows) {
  return {owner, detail::answer_column(owner->device, rows, detail::destination::device)};
}

void bind_row_calls(nb::module_& core) {
  nb::enum_<keep>(core, "Keep").value("first", keep::first).value("last", keep::last);
  core.def("sort_table",
           [](held_table rows, const name_list& by, const std::vector<order>& wanted) {
             return guarded_call(rows.owner, [&] { return copse::sort(rows.inner, by, wanted); });
           });
  core.def("drop_duplicates", [](held_table rows, const name_list& by, keep wanted) {
    return guarded_call(rows.owner, [&] { return drop_duplicates(rows.inner, by, wanted); });
  });
  core.def("distinct_rows", [](const column_list& key, keep wanted) {
    const owner_pointer& owner = key.at(0).owner;
    return call(*owner, [&] {
      return rows_for_take(owner, detail::distinct_rows(columns_of(key), wanted));
    });
  });
}

auto with_origins(const owner_pointer& owner, const std::function<detail::merged_table()>& work) {
  detail::merged_table made = call(*owner, work);
  return std::pair(guarded_table{owner, made.whole}, std::move(made.origins));
}

void bind_merges(nb::module_& core) {
  using suffix_pair = std::pair<std::string, std::string>;
  nb::class_<merge_options>(core, "MergeOptions")
      .def(nb::init<>())
      .def_rw("how", &merge_options::how)
      .def_rw("by_right", &merge_options::by_right)
      .def_rw("right_on", &merge_options::right_on)
      .def_rw("suffixes", &merge_options::suffixes)
      .def_rw("nulls_equal", &merge_options::nulls_equal)
      .def_rw("left_unique", &merge_options::left_unique)
      .def_rw("right_unique", &merge_options::right_unique)
      .def_rw("sorted", &merge_options::sorted)
      .def_rw("indicator", &merge_options::indicator);
  core.def("first_mismatch", [](const column_list& left, const column_list& right) {
    return call(*left.at(0).owner,
                [&] { return detail::first_mismatch(columns_of(left), columns_of(right)); });
  });
  core.def("merge_rows", [](const column_list& left, const column_list& right,
                            const merge_options& options) {
    const owner_pointer& owner = left.at(0).owner;
    return call(*owner, [&] {
      // The host needs the rows of one side at a time.
      const detail::planned_copies copies({sizeof(row)});
      std::vector<std::tuple<guarded_column, bool, bool>> sides;
      for (const auto& side : detail::merge_rows(columns_of(left), columns_of(right), options)) {
        sides.emplace_back(rows_for_take(owner, side.rows), side.missing == detail::gaps::possible,
                           side.is_whole);
      }
      return sides;
    });
  });
  core.def("merge", [](held_table left, held_table right, const name_list& on,
                       const merge_options& options, bool with_absent_side) {
    return with_origins(left.owner, [&] {
      return detail::merge_tables(left.inner, right.inner, on, options, with_absent_side);
    });
  });
  core.def("merge_asof",
           [](held_table left, held_table right, const std::string& on, const std::string& right_on,
              const name_list& by, const name_list& right_by, const suffix_pair& suffixes,
              const asof_options<distance>& match) {
             return with_origins(left.owner, [&] {
               return detail::merge_tables_asof(left.inner, right.inner, on,
                                                {right_on, by, right_by, match, suffixes});
             });
           });
}

}  // namespace

void bind_tables(nb::module_& core) {
  bind_table(core);
  bind_row_calls(core);
  bind_merges(core);
}

}  // namespace copse::python
