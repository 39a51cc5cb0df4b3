#include "index/point_index/point_build.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "index/point_index/layout.hpp"
#include "index/point_index/point_input.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t point_part_alignment = 128;

std::uint32_t bits_for(std::size_t count) {
  return static_cast<std::uint32_t>(std::bit_width(std::max<std::size_t>(count, 1) - 1));
}

/// Gives the bytes that the index takes.
template <class Layout>
std::size_t place_parts(typename Layout::header& head) {
  std::size_t bytes = 0;
  const auto place = [&](std::size_t more) {
    return std::exchange(bytes, round_up(bytes + more, point_part_alignment));
  };
  const std::size_t leaves = std::size_t{1} << head.depth;
  const std::size_t padded = round_up(std::size_t{head.size} + COPSE_POINT_PADDING, 32);
  head.axis_quads = padded / 4;
  place(sizeof(head));
  head.starts_at = place((leaves + 1) * sizeof(std::uint32_t));
  head.splits_at = place(leaves * sizeof(typename Layout::split));
  head.boxes_at = place(leaves * head.axes * sizeof(typename Layout::quad));
  head.least_rows_at = place(2 * leaves * sizeof(row));
  head.coordinates_at = place(padded * head.axes * sizeof(typename Layout::real));
  head.rows_at = place(padded * sizeof(row));
  return bytes;
}

/// Gives the index its size and its memory, with the header written.
template <class Layout>
region allocate_points(point_core& index, std::size_t count) {
  typename Layout::header head{};
  head.size = static_cast<std::uint32_t>(count);
  head.axes = static_cast<std::uint32_t>(index.axes);
  head.metric = static_cast<std::uint32_t>(index.options.metric);
  head.wraps = index.wraps() ? 1 : 0;
  for (std::size_t axis = 0; axis < max_dimensions; ++axis) {
    head.periods[axis] = static_cast<typename Layout::real>(index.period(axis));
  }
  head.depth = std::max(bits_for(divide_up(count, index.tuning().leaf_points)), 1U);
  // Points of few bytes need large leaves, for the whole to stay within 2.5 times their size.
  const std::size_t most_bytes =
      std::max<std::size_t>(count * index.axes * index.real_bytes() / 2 * 5, 8 << 10);
  while (place_parts<Layout>(head) > most_bytes && head.depth > 1) {
    --head.depth;
  }
  const std::size_t bytes = place_parts<Layout>(head);
  const auto block = index.memory.allocate(bytes);
  region whole(block);
  whole.fill(0, count == 0 ? bytes : head.coordinates_at);
  whole.upload(&head, sizeof(head));
  index.memory.replace({block});
  index.size = count;
  index.depth = head.depth;
  return whole;
}

/// The node that each of 2^`sample_bits` points reaches after so many levels, with its row. If
/// there are no more points than that, it is for all.
template <class Tree>
word_entries located(const point_core& index, const Tree& tree, const region& split_rows,
                     const region& points, std::size_t size, std::uint32_t levels,
                     std::uint32_t sample_bits = 32, std::uint32_t bearing_bits = 0) {
  const context& device = index.owner();
  const std::size_t count = std::min(size, std::size_t{1} << sample_bits);
  word_entries found{region::scratch(device, count, sizeof(std::uint32_t)),
                     count == size ? region(device) : region::scratch(device, count, sizeof(row)),
                     count, sizeof(std::uint32_t)};
  index.building()["locate"](at_least(divide_up(count, index.tuning().located_abreast)), tree,
                             split_rows, points, static_cast<std::uint32_t>(size), sample_bits,
                             levels, bearing_bits, static_cast<std::uint32_t>(count), found.words,
                             found.rows);
  return found;
}

/// Chooses all splits, and gives the points in the order of their leaves.
word_entries split_points(const point_core& index, const region& tree, const region& points) {
  const context& device = index.owner();
  const point_tuning& tuned = index.tuning();
  const std::uint32_t most_bits = bits_for(tuned.node_samples);
  const std::uint32_t leaf_bits = bits_for(tuned.leaf_samples);
  const std::uint32_t round_levels = most_bits - bits_for(tuned.round_samples);
  // The last round starts here.
  const std::uint32_t upper = index.depth - std::min(index.depth, most_bits - leaf_bits);
  const region split_rows = region::scratch(device, std::size_t{1} << index.depth, sizeof(row));
  for (std::uint32_t done = 0; done < index.depth;) {
    allow_interruption();
    // The first round has the odd levels, since its errors weigh the most.
    const std::uint32_t levels =
        done == upper ? index.depth - done : (upper - done - 1) % round_levels + 1;
    const std::uint32_t bits = done == upper ? levels + leaf_bits : most_bits;
    const word_entries members = partition_by_bits(
        located(index, tree, split_rows, points, index.size, done, done + bits), 0, done);
    index.building()["split_nodes"](
        at_least(group_items(device.device()) << done), tree, points, members.words, members.rows,
        static_cast<std::uint32_t>(members.size), done, levels, bits, split_rows);
    done += levels;
  }
  return partition_by_bits(located(index, tree, split_rows, points, index.size, index.depth), 0,
                           index.depth);
}

}  // namespace

region build_points(point_core& index, const region& points, std::size_t count) {
  region tree = with_point_layout(
      index.type, [&](auto layout) { return allocate_points<decltype(layout)>(index, count); });
  const library_program kernels = index.building();
  region leaves(index.owner());
  if (count != 0) {
    const region wrapped = wrapped_points(index, points, count);
    const word_entries ordered = split_points(index, tree, wrapped);
    kernels["place_points"](at_least(count + 2 * std::size_t{COPSE_POINT_PADDING}), tree, wrapped,
                            ordered.rows);
    leaves = ordered.words;
  }
  for (std::uint32_t level = index.depth; level != 0; --level) {
    kernels["bound_nodes"](at_least(std::size_t{1} << level), tree, leaves, level);
  }
  return tree;
}

query_order ordered_by_leaf(const point_core& index, const region& queries, std::size_t count,
                            order_grain grain) {
  const std::uint32_t bits = grain.bits;
  const std::uint32_t bearing_bits =
      std::min(bits - std::min(index.depth, bits), grain.most_bearing_bits);
  const std::uint32_t end = index.depth + bearing_bits;
  return {partition_by_bits(located(index, index, region(index.owner()), queries, count,
                                    index.depth, 32, bearing_bits),
                            end - std::min(end, bits), end),
          bearing_bits};
}

}  // namespace copse::detail
