#pragma once

#include <copse/detail/any_points.hpp>

#include "columns.hpp"

namespace copse::python {

using guarded_points = guarded<detail::any_points>;

void bind_points(nb::module_& core);

}  // namespace copse::python
