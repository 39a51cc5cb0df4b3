// The indexes, the dictionary and their files.

#include "containers.hpp"

#include <map>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/shared_ptr.h>
#include <copse/bst.hpp>
#include <copse/btree.hpp>
#include <copse/hash_table.hpp>
#include <copse/interval_index.hpp>
#include <copse/sorted_index.hpp>

#include "column/concatenate.hpp"
#include "columns.hpp"
#include "index/index_core.hpp"
#include "index/interval_index/between.hpp"
#include "io/entry_file.hpp"

namespace copse::python {
namespace {

using namespace detail;
using data = const shared_column&;
using data_pair = std::pair<shared_column, shared_column>;
using owner_pointer = const std::shared_ptr<locked_context>&;

template <class Container>
nb::class_<guarded<Container>> bind_container(nb::module_& core, const char* name) {
  using held = const guarded<Container>&;
  return nb::class_<guarded<Container>>(core, name)
      .def("size", [](held self) { return call(*self.owner, [&] { return self.inner.size(); }); })
      .def("bytes", [](held self) { return call(*self.owner, [&] { return self.inner.bytes(); }); })
      .def("verify", [](held self) { call(*self.owner, [&] { self.inner.verify(); }); })
      .def("clone",
           [](held self) {
             return guarded<Container>{self.owner,
                                       call(*self.owner, [&] { return self.inner.clone(); })};
           })
      .def("reserve", [](guarded<Container>& self, std::size_t size) {
        call<call_kind::writing>(*self.owner, [&] { self.inner.reserve(size); });
      });
}

guarded_index make_index(owner_pointer owner, std::string_view kind, data keys,
                         const std::optional<shared_column>& rows) {
  const std::map<std::string_view, const index_descriptor*> kinds{
      {"sorted_index", &sorted_index_descriptor},
      {"compact_index", &compact_index_descriptor},
      {"hash_table", &hash_table_descriptor},
      {"btree", &btree_descriptor},
      {"bst", &bst_descriptor}};
  return {owner, call(*owner, [&] {
            return any_index(owner->device, *kinds.at(kind), keys.view,
                             rows ? std::optional(rows->view) : std::nullopt);
          })};
}

/// The keys may be on the host.
shared_column answers_on_device(const any_index& index, query asked, const column_list& given) {
  column_list copies;
  std::vector<typed_column> keys = views_of(given);
  for (typed_column& one : keys) {
    if (one.device == nullptr) {
      one = copies.emplace_back(concatenate(index.owner(), {&one, 1}), one.type).view;
    }
  }
  const key_type type{asked == query::contains ? scalar::u8 : scalar::u32};
  return filled_column(index.owner(), keys.at(0).size, type, bytes_of(type),
                       [&](const typed_output& out) { index.answer(asked, keys, out); });
}

data_pair as_columns(match_buffers found) {
  return {{std::move(found.offsets), {scalar::i64}}, {std::move(found.rows), row_type}};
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
  bind_container<any_index>(core, "Index")
      .def_static("of_keys", make_index, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def_static("of_intervals",
                  [](owner_pointer owner, data lows, data highs, bool half_open) {
                    return guarded_index{owner, call(*owner, [&] {
                                           return index_intervals(owner->device, lows.view,
                                                                  highs.view, {half_open});
                                         })};
                  })
      .def("answer",
           [](held self, query asked, const column_list& keys) {
             return call(*self.owner, [&] { return answers_on_device(self.inner, asked, keys); });
           })
      .def("answer_on_host",
           [](held self, query asked, const column_list& keys, const output_bytes& out) {
             const key_type type{asked == query::contains ? scalar::u8 : scalar::i64};
             call(*self.owner, [&] {
               self.inner.answer(asked, views_of(keys),
                                 output_in(self.owner->device, out, keys.at(0).view.size, type));
             });
           })
      .def("answer_between",
           [](held self, query asked, data first, data last) {
             return call(*self.owner, [&] {
               return shared_column(answer_between(self.inner, asked, first.view, last.view),
                                    row_type);
             });
           })
      .def(
          "list",
          [](held self, data low, data high, bool between, bool stays_on_device) {
            return call(*self.owner, [&] {
              constexpr std::size_t wide = sizeof(std::int64_t);
              const planned_copies copies({stays_on_device ? 0 : wide, stays_on_device ? wide : 0});
              return as_columns(between ? list_between(self.inner, low.view, high.view)
                                        : self.inner.range(low.view, high.view));
            });
          })
      .def("entries",
           [](held self) {
             return call(*self.owner, [&] {
               entry_buffers listed = self.inner.device_entries();
               return data_pair({std::move(listed.keys), self.inner.core().type()},
                                {std::move(listed.rows), row_type});
             });
           })
      .def("apply",
           [](guarded_index& self, edit change, data keys, data rows) {
             return call<call_kind::writing>(
                 *self.owner, [&] { return self.inner.apply(change, keys.view, rows.view); });
           })
      .def("save", [](held self, const std::filesystem::path& path, std::string_view note) {
        call(*self.owner, [&] { self.inner.save(path, note); });
      });
}

template <class Number>
shared_column codes_of(const context& device, const column_list& key, Number number) {
  return filled_column(device, key.at(0).view.size, row_type, sizeof(row),
                       [&](const typed_output& codes) { number(views_of(key), codes); });
}

/// Each row's code, and each code's first row.
data_pair number_rows(locked_context& owner, const column_list& key) {
  return call(owner, [&] {
    std::vector<key_type> types;
    for (const shared_column& one : key) {
      types.push_back(one.view.type);
    }
    any_dictionary seen(owner.device, types);
    buffer firsts(owner.device, sizeof(row), 0);
    shared_column codes = codes_of(owner.device, key, [&](const auto& columns, const auto& out) {
      seen.insert(columns, out, &firsts);
    });
    return data_pair(std::move(codes), shared_column(std::move(firsts), row_type));
  });
}

void bind_dictionary(nb::module_& core) {
  using held = const guarded_dictionary&;
  core.def("number_rows", number_rows);
  bind_container<any_dictionary>(core, "Dictionary")
      .def_static("of_types",
                  [](owner_pointer owner, const std::vector<scalar>& scalars) {
                    std::vector<key_type> types;
                    types.reserve(scalars.size());
                    for (const scalar one : scalars) {
                      types.push_back({one});
                    }
                    return guarded_dictionary{
                        owner, call(*owner, [&] { return any_dictionary(owner->device, types); })};
                  })
      .def("insert",
           [](guarded_dictionary& self, const column_list& key) {
             return call<call_kind::writing>(*self.owner, [&] {
               return codes_of(self.owner->device, key,
                               [&](const auto& columns, const auto& codes) {
                                 self.inner.insert(columns, codes);
                               });
             });
           })
      .def("find",
           [](held self, const column_list& key) {
             return call(*self.owner, [&] {
               return codes_of(self.owner->device, key,
                               [&](const auto& columns, const auto& codes) {
                                 self.inner.find(columns, codes);
                               });
             });
           })
      // All at one moment, so that they have one length.
      .def("keys",
           [](held self, const std::vector<std::pair<std::size_t, scalar>>& wanted) {
             return call(*self.owner, [&] {
               column_list columns;
               for (const auto& [position, type] : wanted) {
                 columns.emplace_back(self.inner.keys(position), key_type{type});
               }
               return columns;
             });
           })
      .def("save",
           [](held self, const std::filesystem::path& path, const std::vector<std::string>& notes) {
             call(*self.owner, [&] { self.inner.save(path, notes); });
           });
}

/// The container, and each column with its note.
auto read_saved(const std::filesystem::path& path) {
  const auto saved = std::make_shared<saved_columns>();
  without_gil([&] { *saved = read_any_file(path); });
  std::vector<std::pair<shared_column, nb::bytes>> columns;
  for (const saved_column& one : saved->columns) {
    const typed_column view{{one.elements.data(), nullptr, saved->size},
                            one.type,
                            {one.characters.data(), nullptr, one.characters.size()}};
    columns.emplace_back(shared_column(view, saved), nb::bytes(one.note.data(), one.note.size()));
  }
  return std::pair(saved->container, std::move(columns));
}

}  // namespace

void bind_containers(nb::module_& core) {
  bind_index(core);
  bind_dictionary(core);
  nb::enum_<saved_container>(core, "Saved")
      .value("dictionary", saved_container::dictionary)
      .value("closed_intervals", saved_container::closed_intervals)
      .value("half_open_intervals", saved_container::half_open_intervals)
      .value("entries", saved_container::entries);
  core.def("read_file", read_saved);
}

}  // namespace copse::python
