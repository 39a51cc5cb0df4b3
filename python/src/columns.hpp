#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <copse/detail/any_dictionary.hpp>
#include <copse/detail/typed_column.hpp>
#include <copse/strings.hpp>

#include "calls.hpp"

namespace copse::python {

using detail::key_type;
using detail::scalar;
using detail::typed_column;

inline constexpr key_type row_type = detail::key_type_of<row>();

/// A column on the host or the device, with a share in its memory. Unless it shows an array of
/// NumPy's, it can be made and destroyed without the GIL.
struct shared_column {
  shared_column(const typed_column& shown, std::shared_ptr<const void> memory)
      : view(shown), owner(std::move(memory)) {}
  shared_column(detail::column_buffers parts, key_type type);
  shared_column(detail::buffer elements, key_type type)
      : shared_column(detail::column_buffers{std::move(elements), std::nullopt}, type) {}
  explicit shared_column(detail::text_buffers text)
      : shared_column({std::move(text.offsets), std::move(text.characters)}, {scalar::text}) {}

  typed_column view;
  std::shared_ptr<const void> owner;
};

using column_list = std::vector<shared_column>;
/// The bytes of an array that is to be filled.
using output_bytes = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

std::vector<typed_column> views_of(const column_list& columns);

/// Makes its pages ready. Throws `usage_error` unless it has room for exactly `size` elements.
detail::typed_output output_in(const context& device, const output_bytes& out, std::size_t size,
                               key_type type);

/// A new column on the device, which `fill` gets as an output.
template <class Fill>
shared_column filled_column(const context& device, std::size_t size, key_type type,
                            std::size_t element_bytes, Fill fill) {
  detail::buffer elements(device, element_bytes, size);
  fill(detail::typed_output{{nullptr, &elements, size}, type});
  return {std::move(elements), type};
}

void bind_columns(nb::module_& core);
void bind_objects(nb::module_& core);
void bind_algorithms(nb::module_& core);
void bind_containers(nb::module_& core);
void bind_tensors(nb::module_& core);
void bind_programs(nb::module_& core);

}  // namespace copse::python
