#pragma once

#include <string>
#include <vector>

#include <copse/detail/opencl.hpp>

namespace copse::detail {

struct opened_driver {
  std::string library{};
  std::vector<cl_platform_id> platforms{};
  /// Why the library could not be opened, if so. A driver without its hardware has neither this nor
  /// a platform.
  std::string failure{};
};

/// Opens a driver as a loader would, and for good. A loader finds the driver of a call through the
/// call's first object, so the platforms work with any, whether or not it has started. It refuses
/// them only as a context's CL_CONTEXT_PLATFORM.
///
/// A driver that is open already gives the same platforms again, and a second copy of it gives
/// none.
opened_driver open_driver(const std::string& library);

}  // namespace copse::detail
