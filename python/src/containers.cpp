// The indexes, the dictionary and their files.

#include "containers.hpp"

#include <map>

#include <nanobind/stl/filesystem.h>
#include <copse/bst.hpp>
#include <copse/btree.hpp>
#include <copse/hash_table.hpp>
#include <copse/sorted_index.hpp>

#include "index/descriptor.hpp"
#include "io/entry_file.hpp"
#include "io/index_file.hpp"
#include "io/type_notes.hpp"
#include "points.hpp"

namespace copse::python {
namespace {

using namespace detail;
using optional_column = std::optional<guarded_column>;

std::optional<column> column_in(const optional_column& given) {
  return given ? std::optional(given->inner) : std::nullopt;
}

template <class Container>
nb::class_<guarded<Container>> bind_container(nb::module_& core, const char* name) {
  using held = const guarded<Container>&;
  return nb::class_<guarded<Container>>(core, name)
      .def("size", [](held self) { return call(*self.owner, [&] { return self.inner.size(); }); })
      .def("bytes", [](held self) { return call(*self.owner, [&] { return self.inner.bytes(); }); })
      .def("verify", [](held self) { call(*self.owner, [&] { self.inner.verify(); }); })
      .def("reserve",
           [](guarded<Container>& self, std::size_t size) {
             call<call_kind::writing>(*self.owner, [&] { self.inner.reserve(size); });
           })
      .def_prop_ro("width", [](held self) { return self.inner.types().size(); })
      .def_prop_ro("types", [](held self) {
        std::vector<std::string> names;
        for (const data_type& type : self.inner.types()) {
          names.push_back(type.name());
        }
        return names;
      });
}

guarded_index make_index(std::string_view layout, const column_list& given,
                         const optional_column& rows) {
  const std::map<std::string_view, const index_descriptor*> kinds{
      {"sorted_index", &sorted_index_descriptor},
      {"compact_index", &compact_index_descriptor},
      {"hash_table", &hash_table_descriptor},
      {"btree", &btree_descriptor},
      {"bst", &bst_descriptor}};
  return guarded_call(given.at(0).owner, [&] {
    return column_index::of_keys(*kinds.at(layout), columns_of(given), column_in(rows));
  });
}

guarded_index make_intervals(const column_list& given, bool half_open) {
  return guarded_call(given.at(0).owner,
                      [&] { return column_index::of_intervals(columns_of(given), half_open); });
}

/// The offsets and the rows that `List` gives.
template <match_columns (column_index::*List)(std::span<const column>) const>
column_list list_rows(const guarded_index& self, const column_list& given, const place& where) {
  const context& device = self.owner->device;
  return call(*self.owner, [&] {
    const planned_copies copies(where.copies(1));
    const match_columns found = (self.inner.*List)(columns_of(given));
    return guarded_all(self.owner, std::array{make_column(device, type_id::int64, {found.offsets}),
                                              where.rows(device, found.rows)});
  });
}

void bind_index(nb::module_& core) {
  nb::enum_<query>(core, "Query")
      .value("find", query::find)
      .value("contains", query::contains)
      .value("floor", query::floor)
      .value("ceiling", query::ceiling)
      .value("lower_bound", query::lower_bound)
      .value("upper_bound", query::upper_bound)
      .value("count_equal", query::count)
      .value("count_range", query::count_range);
  nb::enum_<edit>(core, "Edit")
      .value("insert", edit::insert)
      .value("insert_or_assign", edit::insert_or_assign)
      .value("erase", edit::erase);

  using held = const guarded_index&;
  bind_container<column_index>(core, "Index")
      .def_static("of_keys", make_index, nb::arg(), nb::arg(), nb::arg().none())
      .def_static("of_intervals", make_intervals)
      .def_prop_ro("half_open", [](held self) { return self.inner.half_open(); })
      .def("clone",
           [](held self) { return guarded_call(self.owner, [&] { return self.inner.clone(); }); })
      .def(
          "answer",
          [](held self, query asked, const column_list& keys, const place& where) {
            return guarded_call(self.owner, [&] {
              return where.widened(self.inner.answer(asked, columns_of(keys), where.destination()));
            });
          })
      .def("count_prefix",
           [](held self, const column_list& prefixes, const place& where) {
             return guarded_call(self.owner, [&] {
               return where.widened(
                   self.inner.count_prefix(columns_of(prefixes), where.destination()));
             });
           })
      .def("list", list_rows<&column_index::list>)
      .def("list_equal", list_rows<&column_index::list_equal>)
      .def("with_prefix", list_rows<&column_index::with_prefix>)
      .def("entries",
           [](held self) {
             return guarded_all(self.owner,
                                call(*self.owner, [&] { return self.inner.entries(); }));
           })
      .def(
          "apply",
          [](guarded_index& self, edit change, const column_list& keys,
             const optional_column& rows) {
            return call<call_kind::writing>(*self.owner, [&] {
              return self.inner.apply(change, columns_of(keys), column_in(rows));
            });
          },
          nb::arg(), nb::arg(), nb::arg().none())
      .def("save", [](held self, const std::filesystem::path& path) {
        call(*self.owner, [&] { self.inner.save(path); });
      });
}

void bind_dictionary(nb::module_& core) {
  using held = const guarded<typed_dictionary>&;
  bind_container<typed_dictionary>(core, "Dictionary")
      .def_static("like",
                  [](const column_list& key) {
                    const owner_pointer& owner = key.at(0).owner;
                    return guarded_call(owner, [&] {
                      std::vector<data_type> types;
                      for (const guarded_column& one : key) {
                        types.push_back(one.inner.type());
                      }
                      const dictionary_types own(types);
                      return typed_dictionary{own.make(owner->device), own};
                    });
                  })
      .def("clone",
           [](held self) {
             return guarded_call(self.owner, [&] {
               return typed_dictionary{self.inner.index.clone(), self.inner.keys};
             });
           })
      .def("insert",
           [](guarded<typed_dictionary>& self, const column_list& key) {
             return guarded_call<call_kind::writing>(self.owner, [&] {
               return answer_column(self.owner->device,
                                    self.inner.keys.insert(self.inner.index, columns_of(key)),
                                    destination::device);
             });
           })
      .def("find",
           [](held self, const column_list& key, const place& where) {
             return guarded_call(self.owner, [&] {
               return where.widened(
                   self.inner.keys.find(self.inner.index, columns_of(key), where.destination()));
             });
           })
      // All at one moment, so that they have one length.
      .def("keys",
           [](held self, const std::vector<std::size_t>& positions) {
             return call(*self.owner, [&] {
               column_list columns;
               for (const std::size_t position : positions) {
                 columns.push_back({self.owner, self.inner.keys.keys(self.inner.index, position)});
               }
               return columns;
             });
           })
      .def("save", [](held self, const std::filesystem::path& path) {
        std::vector<std::string> notes;
        for (const data_type& type : self.inner.keys.types()) {
          notes.push_back(note_on({&type, 1}));
        }
        call(*self.owner, [&] { self.inner.index.save(path, notes); });
      });
}

void bind_files(nb::module_& core) {
  struct saved_file {
    std::shared_ptr<const saved_columns> content;
  };
  nb::enum_<saved_container>(core, "Saved")
      .value("dictionary", saved_container::dictionary)
      .value("closed_intervals", saved_container::closed_intervals)
      .value("half_open_intervals", saved_container::half_open_intervals)
      .value("points", saved_container::points)
      .value("entries", saved_container::entries)
      .value("table", saved_container::table)
      .value("column_entries", saved_container::column_entries)
      .value("closed_column_intervals", saved_container::closed_column_intervals)
      .value("half_open_column_intervals", saved_container::half_open_column_intervals);
  nb::class_<saved_file>(core, "File")
      .def_static("read",
                  [](const std::filesystem::path& path) {
                    saved_file file;
                    without_gil([&] {
                      file.content = std::make_shared<saved_columns>(read_any_file(path));
                    });
                    return file;
                  })
      .def_prop_ro("container", [](const saved_file& self) { return self.content->container; })
      .def("points",
           [](const saved_file& self, const owner_pointer& owner,
              const std::filesystem::path& path) {
             return guarded_call(
                 owner, [&] { return any_points::restore(owner->device, *self.content, path); });
           })
      .def("columns", [](const saved_file& self, const owner_pointer& owner) {
        return call(*owner, [&] {
          std::vector<column_list> all;
          for (const std::vector<column>& key : loaded_keys(owner->device, self.content)) {
            all.push_back(guarded_all(owner, key));
          }
          return all;
        });
      });
}

}  // namespace

void bind_containers(nb::module_& core) {
  bind_index(core);
  bind_dictionary(core);
  bind_files(core);
}

}  // namespace copse::python
