find_package(absl QUIET)
copse_find_package(libbenchmark-dev benchmark)
copse_find_package(libboost-dev Boost CONFIG)
copse_find_package(libcli11-dev CLI11)
copse_find_package(libfmt-dev fmt)
copse_find_package(libomp-dev OpenMP COMPONENTS CXX)

add_executable(copse-bench
  cases/algorithms.cpp cases/builds.cpp cases/dictionaries.cpp cases/edits.cpp cases/footprints.cpp
  cases/intervals.cpp cases/jobs.cpp cases/joins.cpp cases/moves.cpp cases/searches.cpp
  cases/sorts.cpp
  harness/fixture.cpp harness/keys.cpp harness/main.cpp harness/parallel.cpp harness/plan.cpp
  harness/scenario.cpp harness/text_keys.cpp harness/workload.cpp
  peers/cpu_peers.cpp peers/device_peers.cpp)
copse_embed(copse-bench NAME bench::peer_sources BASE_DIR peers FILES peers.cl)
copse_embed(copse-bench NAME bench::user_sources BASE_DIR cases FILES user_find.cl)
target_include_directories(copse-bench PRIVATE
  ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_include_directories(copse-bench SYSTEM PRIVATE ${COPSE_CLHPP_INCLUDE_DIR})
target_link_libraries(copse-bench PRIVATE
  copse::copse benchmark::benchmark Boost::headers CLI11::CLI11 fmt::fmt OpenMP::OpenMP_CXX)

if(absl_FOUND)
  target_compile_definitions(copse-bench PRIVATE COPSE_BENCH_ABSEIL)
  target_link_libraries(copse-bench PRIVATE absl::flat_hash_map)
else()
  message(STATUS "copse-bench will not compare with Abseil. For that: sudo apt install libabsl-dev")
endif()

include(peers/thrust.cmake)

if(COPSE_BUILD_TESTS)
  add_test(NAME bench.smoke
    COMMAND copse-bench --quick --max-log2-keys 10 --queries 4096 --benchmark_out=smoke.json)
  set_tests_properties(bench.smoke PROPERTIES LABELS bench FIXTURES_SETUP bench_json
    ENVIRONMENT "XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache")

  copse_find_package(python3 Python3 3.9 COMPONENTS Interpreter)
  add_test(NAME bench.report
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/bench-report smoke.json)
  set_tests_properties(bench.report PROPERTIES LABELS bench FIXTURES_REQUIRED bench_json
    PASS_REGULAR_EXPRESSION
    "`bst` find . [0-9.]+ .[0-9.]+x.*Builds and edits.*Whole jobs.*The sort.*Moves.*Host memory held.*Dictionaries.*Algorithms.*Joins")
endif()
