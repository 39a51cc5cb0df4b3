#pragma once

#include <string_view>
#include <vector>

#include <copse/device.hpp>

namespace copse::detail {

/// The files that are built as one program with this one, itself included, if it gets no defines.
/// Each program has a fixed price of 60 to 200 ms, so small kernels that most jobs need share one.
std::vector<std::string_view> bundle_of(std::string_view file, const device_info& device);

}  // namespace copse::detail
