// Shows how a range is cut into work-groups: each work-item writes down where it is.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "ndrange_sources.hpp"

namespace {

constexpr std::size_t columns = 8;
constexpr std::uint32_t marker = 9999999;

int ndrange(cli::command_line& line) {
  std::uint32_t global = 256;
  std::uint32_t local = 4;
  line.option("--global", global, "Work-items in all", 1);
  line.option("--local", local, "Work-items in a group; must divide --global", 1);
  line.parse();
  const copse::context device = line.open_device();

  const copse::kernel describe(copse::program::from_sources(device, ndrange_sources()), "describe");
  const copse::ndrange range = copse::ndrange{global}.local(local);
  copse::array<std::uint32_t> rows(device, global * columns);
  describe(range, rows);  // Some drivers finish compiling during the first launch.
  const copse::event done = describe(range, rows);

  fmt::print(
      "global id, global size, dimensions, local id, local size, group id, groups, marker\n");
  bool passed = true;
  const auto written = rows.read();
  for (std::uint32_t id = 0; id < global; ++id) {
    const std::uint32_t* row = &written[id * columns];
    fmt::print("{}\n", fmt::join(row, row + columns, " "));
    const std::array<std::uint32_t, columns> expected{
        id, global, 1, id % local, local, id / local, global / local, marker};
    passed = passed && std::equal(expected.begin(), expected.end(), row);
  }

  const std::chrono::duration<double, std::nano> time = done.duration();
  fmt::print("Time: {:.3f} microseconds, {:.3f} ns per entry\n", time.count() / 1000,
             time.count() / global);
  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Prints each work-item's place in a one-dimensional range.", ndrange);
}
