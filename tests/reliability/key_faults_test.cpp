#include <cstdint>
#include <string>
#include <vector>

#include <copse/dictionary.hpp>
#include <copse/interval_index.hpp>
#include <copse/sorted_index.hpp>

#include "harness/catch.hpp"
#include "reliability/fault_sweep.hpp"

namespace copse::test::any_keys {
namespace {

TEST_CASE("a fault in a call of an index of any keys throws and leaks nothing",
          "[reliability][faults]") {
  const strict::scoped_program_reuse reuse;
  const std::vector<std::string> words{"oak", "ash", "aspen"};
  const std::vector<std::string> last_words{"yew", "elm", "aspen"};
  for_every_fault("build and complete", [&](trial& run) {
    bool right = true;
    run.attempt(
        [&] { right = sorted_index<std::string>(run.device(), words).count_prefix("as") == 2; });
    CHECK(right);
  });
  for_every_fault("count overlaps", [&](trial& run) {
    const interval_index<std::string> index(run.device(), words, last_words);
    run.attempt([&] { static_cast<void>(index.count_overlaps("b", "c")); });
    run.inspect("the count", [&] { return index.count_overlaps("b", "c") == 1; });
  });
  for_every_fault("copy a dictionary for kernels", [&](trial& run) {
    dictionary<std::int32_t, std::int32_t> grid(run.device());
    grid.insert({1, 2}, {3, 4});
    run.attempt([&] { static_cast<void>(detail::internals::argument_of(grid)); });
    run.inspect("the codes", [&] { return grid.find({2}, {4}) == std::vector<row>{1}; });
  });
}

}  // namespace
}  // namespace copse::test::any_keys
