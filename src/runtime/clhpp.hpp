#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 200

#include <copse/detail/opencl.hpp>

#include "runtime/fork_guard.hpp"

namespace copse::detail {

template <class Handle>
cl_int release_unless_forked(cl_int (*release)(Handle), Handle handle) {
  return forked() ? CL_SUCCESS : release(handle);
}

}  // namespace copse::detail

// A forked child leaks its contexts, but objects of these kinds have owners outside them too.
#define clReleaseEvent(handle) copse::detail::release_unless_forked(::clReleaseEvent, handle)
#define clReleaseKernel(handle) copse::detail::release_unless_forked(::clReleaseKernel, handle)
#define clReleaseProgram(handle) copse::detail::release_unless_forked(::clReleaseProgram, handle)

// A user's program may include CLHPP with other settings. Under a namespace of its own, our copy's
// inline functions cannot be merged with theirs by the linker.
#define cl copse_clhpp
#include <CL/opencl.hpp>
#undef cl
#undef clReleaseEvent
#undef clReleaseKernel
#undef clReleaseProgram

namespace copse::detail {
namespace cl = ::copse_clhpp;
}
