#pragma once

// For the Python package and the tools.

#include <string>

#include <copse/device.hpp>

namespace copse::detail {

using compile_listener = void (*)(const std::string& line);

/// `tell` gets a line for the user, on the waiting thread, when compiling has taken half a second.
/// It gets no other until the process has gone without compiling for a while.
void listen_for_compiling(compile_listener tell) noexcept;

/// Makes a short call of each kind, with keys of each width, which fills the caches of programs.
void warm_caches(const device_info& device);

}  // namespace copse::detail
