// The index of points.

#include "points.hpp"

#include <algorithm>
#include <variant>

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/variant.h>

#include "io/point_file.hpp"
#include "memory/cuda_exchange.hpp"
#include "memory/result_pages.hpp"

namespace copse::python {
namespace {

using namespace detail;
using held_points = const guarded_points&;
/// The columns and the axes of `coordinates`.
using given_points = std::pair<column_list, std::size_t>;
using given_extent = std::variant<double, guarded_column, given_points>;

coordinates coordinates_of(const given_points& given) {
  return {columns_of(given.first), given.second};
}

point_ranges ranges_of(const given_points& places, const given_extent& extent) {
  if (const auto* highs = std::get_if<given_points>(&extent)) {
    return {coordinates_of(places), coordinates_of(*highs)};
  }
  if (const auto* radii = std::get_if<guarded_column>(&extent)) {
    return {coordinates_of(places), radii->inner};
  }
  return {coordinates_of(places), std::get<double>(extent)};
}

/// Makes the columns that a call fills, where its answers go.
class answer_columns {
 public:
  answer_columns(owner_pointer owner, const place& where)
      : owner_(std::move(owner)), where_(where) {}

  typed_output add(scalar type, std::size_t size) {
    const context& device = owner_->device;
    const std::size_t width = bytes_of(type);
    if (!where_.on_device) {
      const std::shared_ptr<std::byte> memory = result_memory(device, size * width);
      keep(shared_column({{memory.get(), nullptr, size}, {type}}, memory));
      return {{memory.get(), nullptr, size}, {type}};
    }
    const auto memory =
        std::make_shared<buffer>(where_.card ? buffer_for_cuda(device, *where_.card, width, size)
                                             : buffer(device, width, size));
    keep(shared_column({{nullptr, memory.get(), size}, {type}}, memory));
    return {{nullptr, memory.get(), size}, {type}};
  }

  [[nodiscard]] row_room rows() {
    return [this](std::size_t size) { return add(scalar::i64, size); };
  }

  /// In the order in which they were added.
  [[nodiscard]] column_list filled() const {
    column_list all;
    for (const shared_column& one : made_) {
      all.push_back({owner_, make_column(owner_->device, type_for(one.type), {one})});
    }
    return all;
  }

 private:
  void keep(shared_column made) { made_.push_back(std::move(made)); }

  owner_pointer owner_;
  place where_;
  std::vector<shared_column> made_;
};

/// Runs `ask(answer_columns&)` as a call that gives `bytes_each` for each match.
template <class Ask>
column_list ask_points(held_points self, const place& where, std::size_t bytes_each, Ask ask) {
  return call(*self.owner, [&] {
    const planned_copies copies({.on_host = where.on_device ? 0 : bytes_each,
                                 .on_device = where.on_device ? bytes_each : 0});
    answer_columns answers(self.owner, where);
    ask(answers);
    return answers.filled();
  });
}

guarded_points make_points(const given_points& given, std::size_t measured_by,
                           const std::vector<double>& period) {
  const owner_pointer& owner = given.first.at(0).owner;
  return guarded_call(owner, [&] {
    const coordinates points = coordinates_of(given);
    return any_points(owner->device, points.real_type(), points,
                      {static_cast<metric>(measured_by), period});
  });
}

column_list nearest_points(held_points self, const std::optional<given_points>& given,
                           std::size_t k, double max_distance, const place& where) {
  const any_points& index = self.inner;
  return ask_points(
      self, where, sizeof(std::int64_t) + bytes_of(index.type()), [&](answer_columns& answers) {
        const auto queries = given ? std::optional(coordinates_of(*given)) : std::nullopt;
        const coordinates* asked = queries ? &*queries : nullptr;
        const std::size_t size = index.neighbour_count(asked, k);
        const typed_output rows = answers.add(scalar::i64, size);
        index.nearest(asked, k, max_distance, rows, answers.add(index.type(), size));
      });
}

column_list count_points(held_points self, const given_points& places, const given_extent& extent,
                         const place& where) {
  return ask_points(self, where, 0, [&](answer_columns& answers) {
    const point_ranges ranges = ranges_of(places, extent);
    self.inner.count(ranges, answers.add(scalar::i64, self.inner.range_count(ranges)));
  });
}

column_list list_points(held_points self, const given_points& places, const given_extent& extent,
                        const place& where) {
  return ask_points(self, where, sizeof(std::int64_t), [&](answer_columns& answers) {
    const point_ranges ranges = ranges_of(places, extent);
    self.inner.list(ranges, answers.add(scalar::i64, self.inner.range_count(ranges) + 1),
                    answers.rows());
  });
}

column_list pair_points(held_points self, double radius, const place& where) {
  return ask_points(self, where, 2 * sizeof(std::int64_t), [&](answer_columns& answers) {
    self.inner.pairs(radius, answers.rows(), answers.rows());
  });
}

}  // namespace

void bind_points(nb::module_& core) {
  core.attr("metric_names") =
      nb::cast(std::vector<std::string_view>(metric_names.begin(), metric_names.end()));
  nb::class_<guarded_points>(core, "Points")
      .def_static("of", make_points)
      .def("size", [](held_points self) { return self.inner.size(); })
      .def("bytes", [](held_points self) { return self.inner.bytes(); })
      .def_prop_ro("width", [](held_points self) { return self.inner.axes(); })
      .def_prop_ro(
          "types",
          [](held_points self) { return std::vector{type_for({self.inner.type()}).name()}; })
      .def_prop_ro(
          "metric",
          [](held_points self) { return static_cast<std::size_t>(self.inner.options().metric); })
      .def_prop_ro("period", [](held_points self) { return self.inner.options().period; })
      .def("verify", [](held_points self) { call(*self.owner, [&] { self.inner.verify(); }); })
      .def("clone",
           [](held_points self) {
             return guarded_call(self.owner, [&] { return self.inner.clone(); });
           })
      .def("save",
           [](held_points self, const std::filesystem::path& path) {
             call(*self.owner, [&] { self.inner.save(path); });
           })
      .def("nearest", nearest_points, nb::arg().none(), nb::arg(), nb::arg(), nb::arg())
      .def("count", count_points)
      .def("matches", list_points)
      .def("pairs", pair_points);
}

}  // namespace copse::python
