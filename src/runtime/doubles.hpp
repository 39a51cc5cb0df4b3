#pragma once

#include <string_view>

#include <copse/context.hpp>

namespace copse::detail {

bool has_doubles(const context& device);

/// Throws `no_device` unless the device computes with `double`.
void require_doubles(const context& device, std::string_view advice = "give it float32 values");

}  // namespace copse::detail
