#pragma once

// Each of these sets one benchmark up, times it and checks it. A wrong answer throws.

#include <string>

#include "fixture.hpp"
#include "scenario.hpp"
#include "timing.hpp"

namespace bench {

measurement run_search(fixture& shared, const scenario& task);
measurement run_build(fixture& shared, const scenario& task);
measurement run_edit(fixture& shared, const scenario& task);

measurement run_gather(fixture& shared, const scenario& task);
measurement run_pointer_bst(fixture& shared, const scenario& task);
measurement run_thrust(fixture& shared, const scenario& task);
measurement run_cpu_search(fixture& shared, const scenario& task);
measurement run_std_sort(fixture& shared, const scenario& task);

/// The class behind `contender::boost_unordered`, which depends on Boost's version.
std::string boost_unordered_name();

}  // namespace bench
