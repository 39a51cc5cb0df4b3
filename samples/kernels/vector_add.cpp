// Adds two vectors with a program of two files and a define, then rebuilds it with another.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <numeric>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "vector_add_sources.hpp"

namespace {

constexpr std::uint32_t width = 1000;
constexpr std::uint32_t height = 750;
constexpr std::uint32_t count = width * height;

int vector_add(cli::command_line& line) {
  line.parse();
  const copse::context device = line.open_device();

  std::vector<std::int32_t> rising(count);
  std::iota(rising.begin(), rising.end(), 1);
  std::vector<std::int32_t> cycling(count);
  std::ranges::transform(rising, cycling.begin(), [](std::int32_t i) { return i % 97 + 1; });
  const copse::array<std::int32_t> a(device, rising);
  const copse::array<std::int32_t> b(device, cycling);
  copse::array<std::int32_t> sums(device, count);

  bool passed = true;
  const auto check = [&](const char* what, const copse::event& done, std::int32_t weight) {
    const std::chrono::duration<double, std::milli> time = done.duration();
    const auto got = sums.read();
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < count; ++i) {
      wrong += got[i] == rising[i] + weight * cycling[i] ? 0 : 1;
    }
    fmt::print("{}: a + {} * b, {} of {} wrong, {:.3f} ms\n", what, weight, wrong, count,
               time.count());
    passed = passed && wrong == 0;
  };

  auto program =
      copse::program::from_sources(device, vector_add_sources(), {.defines = {{"WEIGHT", "1"}}});
  const copse::kernel add(program, "add");
  const copse::event added = add(copse::at_least(count), a, b, sums, count);
  fmt::print("The call has returned, and the kernel is {}\n", added.done() ? "done" : "in flight");
  added.wait();
  check("First build", added, 1);

  program.rebuild({.defines = {{"WEIGHT", "3"}}});
  check("Rebuilt", copse::kernel(program, "add")(copse::at_least(count), a, b, sums, count), 3);
  check("Kernel of the first build", add(copse::at_least(count), a, b, sums, count), 1);

  const copse::kernel add_2d(program, "add_2d");
  check("Over a 2-D range", add_2d(copse::at_least(width, height), a, b, sums, width, height), 3);

  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Adds two vectors, in one and two dimensions, before and after a rebuild.",
                  vector_add);
}
