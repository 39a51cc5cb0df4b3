#pragma once

#include <memory>

#include <copse/program.hpp>

#include "launch/built_program.hpp"

namespace copse::detail {

/// From the context's own programs, the disk cache or the compiler, whichever has it first. If the
/// wait is interrupted, the build goes on, and a later call takes it up.
std::shared_ptr<built_program> build_program(const context& device, const expanded_source& source,
                                             const program_options& options);

}  // namespace copse::detail
