#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 200

#include <copse/detail/opencl.hpp>

// A user's program may include CLHPP with other settings. Under a namespace of its own, our copy's
// inline functions cannot be merged with theirs by the linker.
#define cl copse_clhpp
#include <CL/opencl.hpp>
#undef cl

namespace copse::detail {
namespace cl = ::copse_clhpp;
}
