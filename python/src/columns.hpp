#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <copse/detail/planned_copies.hpp>

#include "calls.hpp"
#include "column/answers.hpp"

namespace copse::python {

using owner_pointer = std::shared_ptr<locked_context>;

/// Something of the library's, and the context whose lock its calls take.
template <class Inner>
struct guarded {
  owner_pointer owner;
  Inner inner;
};

using guarded_column = guarded<column>;
/// Never empty, unless it is the key of an as-of join.
using column_list = std::vector<guarded_column>;

std::vector<column> columns_of(const column_list& given);
column_list guarded_all(const owner_pointer& owner, std::span<const column> columns);

/// The result of `work`, which runs as a call on that context.
template <call_kind Kind = call_kind::reading, class Work>
auto guarded_call(const owner_pointer& owner, Work work) {
  return guarded<decltype(work())>{owner, call<Kind>(*owner, work)};
}

/// Where answers go.
struct place {
  bool on_device;
  /// The CUDA card that they are likely to be lent to.
  std::optional<int> card;

  [[nodiscard]] detail::destination destination() const {
    return on_device ? detail::destination::device : detail::destination::host;
  }
  [[nodiscard]] detail::buffer room_for_rows(const context& device, std::size_t count) const;
  /// Rows as `int64`, with -1 for none. Any other answer stays as it is.
  [[nodiscard]] column widened(const column& answers) const;
  [[nodiscard]] column rows(const context& device, const detail::shared_column& numbers) const {
    return widened(detail::answer_column(device, numbers, destination()));
  }
  /// Announces such a copy of each of `sides` columns of rows.
  [[nodiscard]] detail::planned_copies::bytes_each copies(std::size_t sides) const {
    const std::size_t bytes = sides * sizeof(std::int64_t);
    return {on_device ? 0 : bytes, on_device ? bytes : 0};
  }
};

/// The type with that name, or a `type_error`.
data_type type_named(std::string_view name);

void bind_columns(nb::module_& core);
void bind_arrow(nb::class_<guarded_column>& columns);
void bind_objects(nb::module_& core);
void bind_groups(nb::module_& core);
void bind_windows(nb::module_& core);
void bind_verbs(nb::module_& core);
void bind_arrays(nb::module_& core);
void bind_joins(nb::module_& core);
void bind_ranges(nb::module_& core);
void bind_tables(nb::module_& core);
void bind_containers(nb::module_& core);
void bind_tensors(nb::module_& core);
void bind_programs(nb::module_& core);

}  // namespace copse::python
