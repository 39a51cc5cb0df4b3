#pragma once

#include <copse/context.hpp>

namespace copse::detail {

/// Throws `no_device` unless the device computes with `double`.
void require_doubles(const context& device);

}  // namespace copse::detail
