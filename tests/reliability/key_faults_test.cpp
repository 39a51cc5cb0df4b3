#include <cstdint>
#include <string>
#include <vector>

#include <copse/array.hpp>
#include <copse/dictionary.hpp>
#include <copse/interval_index.hpp>
#include <copse/kernel.hpp>
#include <copse/program.hpp>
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
    const kernel look_up(program(run.device(), R"(#include <copse/device.h>
        kernel void look_up(global const copse_dictionary_i32_i32* grid, int x, int y,
                            global uint* code) {
          *code = copse_dictionary_i32_i32_find(grid, x, y);
        })"),
                         "look_up");
    array<row> code(run.device(), 1);
    run.attempt([&] { look_up(ndrange{1}, grid, 1, 3, code); });
    run.inspect("the copy", [&] {
      look_up(ndrange{1}, grid, 2, 4, code);
      return code.to_vector() == std::vector<row>{1};
    });
    run.inspect("the codes", [&] { return grid.find({2}, {4}) == std::vector<row>{1}; });
  });
}

}  // namespace
}  // namespace copse::test::any_keys
