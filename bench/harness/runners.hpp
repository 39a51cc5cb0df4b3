#pragma once

#include <string>

#include "harness/fixture.hpp"
#include "harness/scenario.hpp"
#include "harness/timing.hpp"

namespace bench {

/// Sets one benchmark up, times it and checks it. A wrong answer throws.
using runner = measurement(fixture& shared, const scenario& task);

runner run_search, run_build, run_edit, run_move, run_footprint, run_intervals;
runner run_gather, run_pointer_bst, run_thrust, run_thrust_build, run_cpu_search, run_cpu_build;
/// These run the peers as well as Copse.
runner run_job, run_sort, run_dictionary, run_algorithm, run_join;

/// The class behind `contender::boost_unordered`, which depends on Boost's version.
std::string boost_unordered_name();

}  // namespace bench
