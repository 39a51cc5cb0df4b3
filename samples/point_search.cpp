// Builds a tree of points on the device, and finds the nearest neighbours of as many others.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"

namespace {

using point = copse::point<float, 3>;
using milliseconds = std::chrono::duration<double, std::milli>;

template <class Work>
milliseconds time_of(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::steady_clock::now() - start;
}

int point_search(cli::command_line& line) {
  std::uint32_t point_count = 1U << 20U;
  std::uint32_t query_count = 1U << 20U;
  std::size_t k = 8;
  std::size_t check_count = 100;
  std::uint32_t seed = 1;
  line.option("--points", point_count, "Points in the tree", 0, 1U << 31U);
  line.option("--queries", query_count, "Points to search from", 0, 1U << 31U);
  line.option("-k", k, "Neighbours of each query", 1, 1024);
  line.option("--compared", check_count, "Queries to compare with every point on the CPU");
  line.option("--seed", seed, "Seed of the random points");
  line.parse();
  const copse::context device = line.open_device();

  std::mt19937 random(seed);
  std::uniform_real_distribution<float> coordinate;
  const auto random_points = [&](std::size_t count) {
    std::vector<point> points(count);
    for (point& one : points) {
      one = {coordinate(random), coordinate(random), coordinate(random)};
    }
    return points;
  };
  const std::vector<point> points = random_points(point_count);
  const std::vector<point> queries = random_points(query_count);

  fmt::print("Searching the {} nearest of {} points for {} queries...\n", k, points.size(),
             queries.size());
  const copse::array<point> cloud(device, points);
  const copse::array<point> batch(device, queries);
  copse::point_index<float, 3> tree(device, cloud);
  copse::array_neighbour_list<float> found = tree.nearest(batch, k);
  device.wait();

  // The kernels are compiled now, so a second round shows what the work takes.
  const milliseconds build_time = time_of([&] {
    tree = copse::point_index<float, 3>(device, cloud);
    device.wait();
  });
  const milliseconds search_time = time_of([&] {
    found = tree.nearest(batch, k);
    device.wait();
  });

  const auto checked = std::span(queries).first(std::min(check_count, queries.size()));
  const copse::point_reference<float, 3> reference(points);
  copse::neighbour_list<float> expected;
  const milliseconds cpu_time = time_of([&] { expected = reference.nearest(checked, k); });

  fmt::print("Device time: {:.3f} ms to build, {:.3f} ms to search\n", build_time.count(),
             search_time.count());
  fmt::print("CPU time: {:.3f} ms for {} queries (every point, on one core)\n", cpu_time.count(),
             checked.size());

  found.rows.resize(checked.size() * k);
  found.distances.resize(checked.size() * k);
  const bool passed =
      found.rows.to_vector() == expected.rows && found.distances.to_vector() == expected.distances;
  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Builds a tree of random points on the device, finds the nearest neighbours "
                  "of others, and checks answers against comparing every point.",
                  point_search);
}
