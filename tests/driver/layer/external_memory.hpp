#pragma once

namespace copse::test::strict {

/// Whether the process has loaded tests/driver/cuda/, for all to see.
bool has_stand_in_for_cuda();

}  // namespace copse::test::strict
