// The joins. Their rows are `uint32` on the device, unless they are given a place.

#include "joins.hpp"

#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "column/moves.hpp"
#include "table/asof_join.hpp"

namespace copse::python {
namespace {

using namespace detail;
using asof_rules = asof_options<distance>;

void bind_equal_keys(nb::module_& core) {
  nb::enum_<how>(core, "How")
      .value("inner", how::inner)
      .value("left", how::left)
      .value("outer", how::outer)
      .value("semi", how::semi)
      .value("anti", how::anti);
  const auto join = [](const column_list& left, const column_list& right, how kind,
                       bool nulls_equal, const place& where) {
    return joined(left.at(0).owner, where, [&](const wide_room& wide) {
      return join_columns(columns_of(left), columns_of(right), kind, null_keys{nulls_equal}, wide);
    });
  };
  core.def("join", join);

  using built = guarded<std::shared_ptr<const join_index>>;
  nb::class_<built>(core, "Joiner")
      .def_static("of",
                  [](const column_list& right, bool nulls_equal) {
                    return guarded_call(right.at(0).owner, [&] {
                      return std::make_shared<const join_index>(columns_of(right),
                                                                null_keys{nulls_equal});
                    });
                  })
      .def("probe", [](const built& self, const column_list& left, how kind, const place& where) {
        return joined(self.owner, where, [&](const wide_room& wide) {
          return self.inner->probe(columns_of(left), kind, wide);
        });
      });
}

/// On the device, with `npos` for each null.
shared_column rows_of(const guarded_column& rows) {
  const column_parts parts = device_parts(rows.inner);
  return filled(rows.owner->device, parts.values, parts.nulls, npos);
}

void bind_pairs(nb::module_& core) {
  core.def("has_gaps", [](const guarded_column& rows) {
    return call(*rows.owner, [&] { return largest(rows.owner->device, rows_of(rows)) == npos; });
  });
  core.def("trace_pairs", [](const guarded_column& left, const guarded_column& right, row size) {
    return guarded_all(
        left.owner, call(*left.owner, [&] {
          const context& device = left.owner->device;
          const traced_pairs traced = trace_pairs(device, {rows_of(left), rows_of(right)}, size);
          return std::vector{answer_column(device, traced.either, destination::device),
                             answer_column(device, traced.origins, destination::device)};
        }));
  });
}

void bind_times(nb::module_& core) {
  nb::enum_<direction>(core, "Direction")
      .value("backward", direction::backward)
      .value("forward", direction::forward)
      .value("nearest", direction::nearest);
  // It is made of a whole count and a further fraction, a unit as a type's name or none, and a
  // scale.
  nb::class_<distance>(core, "Distance")
      .def("__init__", [](distance* self, std::uint64_t whole, double more, const std::string& unit,
                          int scale) {
        new (self) distance(static_cast<long double>(whole) + more);
        measure& made = internals::of(*self);
        made.unit = unit.empty() ? std::nullopt : std::optional(type_named(unit).unit());
        made.scale = scale;
      });
  nb::class_<asof_rules>(core, "AsofRules")
      .def(
          "__init__",
          [](asof_rules* self, direction way, bool exact, const std::optional<distance>& limit) {
            new (self) asof_rules{way, exact, limit};
          },
          nb::arg(), nb::arg(), nb::arg().none());
  core.def("asof_join",
           [](const column_list& left_key, const guarded_column& left, const column_list& right_key,
              const guarded_column& right, const asof_rules& rules, bool nulls_equal) {
             return guarded_call(left.owner, [&] {
               return answer_column(
                   left.owner->device,
                   asof_join_columns(columns_of(left_key), left.inner, columns_of(right_key),
                                     right.inner, rules, null_keys{nulls_equal}),
                   destination::device);
             });
           });

  using built = guarded<std::shared_ptr<const asof_index>>;
  nb::class_<built>(core, "AsofJoiner")
      .def_static("of",
                  [](const column_list& key, const guarded_column& times) {
                    return guarded_call(times.owner, [&] {
                      // A kernel of the user's may change an `Array`.
                      const column own =
                          times.inner.on_device() ? concatenated({&times.inner, 1}) : times.inner;
                      return std::make_shared<const asof_index>(columns_of(key), own,
                                                                null_keys::skipped);
                    });
                  })
      .def("probe", [](const built& self, const column_list& key, const guarded_column& times,
                       const asof_rules& rules) {
        return guarded_call(self.owner, [&] {
          return answer_column(self.owner->device,
                               self.inner->probe(columns_of(key), times.inner, rules),
                               destination::device);
        });
      });
}

}  // namespace

join_answer joined(const owner_pointer& owner, const place& where,
                   const std::function<joined_rows(const wide_room&)>& join) {
  return call(*owner, [&] {
    const context& device = owner->device;
    const planned_copies copies(where.copies(2));
    wide_room wide;
    if (where.on_device) {
      wide = [&](std::size_t count) { return where.room_for_rows(device, count); };
    }
    joined_rows pairs = join(wide);
    const auto placed = [&](shared_column& rows) {
      return where.rows(device, std::exchange(rows, {}));
    };
    const bool counts = !where.on_device && pairs.keeps_left;
    const column left =
        counts ? first_positions(device, std::exchange(pairs.left, {}).size) : placed(pairs.left);
    return join_answer({owner, left}, {owner, placed(pairs.right)});
  });
}

void bind_joins(nb::module_& core) {
  bind_equal_keys(core);
  bind_pairs(core);
  bind_times(core);
}

}  // namespace copse::python
