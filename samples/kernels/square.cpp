// Squares floats directly and through local memory, with automatic and explicit work-group sizes.

#include <algorithm>
#include <cstdint>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "square_sources.hpp"

namespace {

void print_limits(const copse::kernel& kernel) {
  fmt::print(
      "Kernel {}: work-groups of up to {}, best a multiple of {}; {} bytes of local memory and {} "
      "of private\n",
      kernel.name(), kernel.max_work_group_size(), kernel.preferred_multiple(),
      kernel.local_memory(), kernel.private_memory());
}

int square(cli::command_line& line) {
  line.parse();
  const copse::context device = line.open_device();
  const auto program = copse::program::from_sources(device, square_sources());
  const copse::kernel direct(program, "square");
  const copse::kernel tiled(program, "square_through_tile");

  const copse::device_info& limits = device.device();
  fmt::print("Device: {} compute units, work-groups of up to {}, {} bytes of local memory\n",
             limits.compute_units, limits.max_work_group_size, limits.local_memory);
  print_limits(direct);
  print_limits(tiled);
  const std::size_t group =
      std::min({std::size_t{32}, direct.max_work_group_size(), tiled.max_work_group_size()});

  std::vector<std::uint32_t> counts;
  for (std::uint32_t count = 2; count <= 16384; count *= 2) {
    counts.push_back(count);
  }
  counts.push_back(10007);

  bool passed = true;
  fmt::print("\nWork-group sizes\n{:>6}{:>18}{:>18}{:>18}{:>18}\n", "count", "direct, automatic",
             "direct, explicit", "local, automatic", "local, explicit");
  for (const std::uint32_t count : counts) {
    std::vector<float> values;
    std::vector<float> squares;
    for (std::uint32_t i = 0; i < count; ++i) {
      values.push_back(static_cast<float>(i) + 0.5F);
      squares.push_back(values[i] * values[i]);
    }
    squares.push_back(0);  // The kernels' guards must keep surplus work-items off this one.
    const copse::array<float> input(device, values);
    copse::array<float> output(device, squares.size());
    const auto check = [&](const copse::event& done) {
      const bool right = std::ranges::equal(output.read(), squares);
      fmt::print("{:>12} {:5}", done.work_group_size(), right ? "ok" : "WRONG");
      passed = passed && right;
      std::ranges::fill(output.write(), 0.F);
    };

    const copse::ndrange items = copse::at_least(count);
    fmt::print("{:>6}", count);
    check(direct(items, input, output, count));
    check(direct(items.local(group), input, output, count));
    check(tiled(items, input, output, copse::local_per_item<float>(), count));
    check(tiled(items.local(group), input, output, copse::local<float>(group), count));
    fmt::print("\n");
  }

  try {
    copse::array<float> one(device, 1);
    const std::size_t too_many = limits.local_memory / sizeof(float) + 1;
    tiled(copse::ndrange{1}, one, one, copse::local<float>(too_many), 1U);
    passed = false;
  } catch (const copse::usage_error& refusal) {
    fmt::print("\nToo much local memory is refused:\n  {}\n", refusal.what());
  }

  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Squares floats in four ways, and prints the limits of device and kernels.",
                  square);
}
