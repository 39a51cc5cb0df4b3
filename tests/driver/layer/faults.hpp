#pragma once

#include "driver/strict_driver.hpp"

namespace copse::test::strict {

/// Counts a call of this kind, and tells whether it is to fail.
[[nodiscard]] bool strikes(fault kind);

enum class kernel_fate { runs, fails, is_dropped };

/// Counts a launch on a queue.
[[nodiscard]] kernel_fate fate_of_kernel_on(cl_command_queue queue);

}  // namespace copse::test::strict
