#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include <copse/query.h>
#include <copse/detail/type_name.hpp>

namespace copse::detail {

/// The headers that kernels use, as members for one type of coordinate.
template <class Real>
struct point_layout {
  using real = Real;
  using Word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;
#define COPSE_LISTED 0
#include <copse/point_index.h>
#undef COPSE_LISTED
};

/// Calls `use` with the layout for `f32` or `f64`.
template <class Use>
decltype(auto) with_point_layout(scalar type, Use use) {
  return type == scalar::f32 ? use(point_layout<float>()) : use(point_layout<double>());
}

}  // namespace copse::detail
