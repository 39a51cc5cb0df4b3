#include "index/point_index/point_host.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "index/point_index/layout.hpp"
#include "index/point_index/point_input.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

static_assert(COPSE_GREAT_CIRCLE == static_cast<std::uint32_t>(metric::great_circle) &&
              COPSE_MOST_AXES == max_dimensions);

/// The index's memory must be on the host.
template <class Layout>
typename Layout::search started_on_host(const point_core& index, const point_range& range,
                                        std::string_view radius_name) {
  using real = typename Layout::real;
  const auto* head = reinterpret_cast<const typename Layout::header*>(index.memory.start());
  const auto* place = static_cast<const real*>(range.place);
  typename Layout::search own{};
  if (range.high != nullptr) {
    Layout::start_box(&own, head, place, static_cast<const real*>(range.high), npos);
    return own;
  }
  if (index.on_sphere() && std::isfinite(place[0]) && std::abs(place[0]) > 90) {
    refuse_latitude("the query");
  }
  const point_radius radius(range.radius, index.type, radius_name);
  Layout::start_around(&own, head, place, static_cast<real>(radius.value()), npos);
  return own;
}

void require_of_points(bool holds, const char* invariant) {
  if (!holds) {
    throw error(fmt::format("this point_index is corrupt: it fails the check that {}", invariant));
  }
}

template <class Layout>
void verify_layout(const point_core& index, const typename Layout::header* head) {
  require_of_points(
      head->size == index.size && head->depth == index.depth && head->axes == index.axes,
      "its header has its size");
  const std::uint32_t leaves = 1U << head->depth;
  const auto* starts = COPSE_PART(const std::uint32_t, head, starts);
  const auto* splits = COPSE_PART(const typename Layout::split, head, splits);
  const auto* least_rows = COPSE_PART(const row, head, least_rows);
  require_of_points(
      starts[0] == 0 && starts[leaves] == head->size && std::is_sorted(starts, starts + leaves + 1),
      "its leaves follow each other");
  typename Layout::search own{};
  Layout::prepare(&own, head);
  std::vector<bool> listed(head->size);
  for (std::uint32_t leaf = 0; leaf < leaves; ++leaf) {
    for (std::uint32_t position = starts[leaf]; position < starts[leaf + 1]; ++position) {
      allow_interruption_at(position);
      const row found = Layout::row_at(&own, position);
      require_of_points(found < listed.size() && !listed[found], "it lists each row once");
      listed[found] = true;
      std::array<typename Layout::real, max_dimensions> place{};
      Layout::read_point(&own, position, place.data());
      for (std::uint32_t node = leaves + leaf; node > 1; node /= 2) {
        const auto bounds = Layout::box_of(&own, node / 2, node % 2);
        for (std::size_t axis = 0; axis < index.axes; ++axis) {
          require_of_points(bounds.low[axis] <= place[axis] && place[axis] <= bounds.high[axis],
                            "each point lies in the boxes above it");
        }
        const auto cut = splits[node / 2];
        const auto coordinate = place.at(cut.axis % COPSE_ALL_EQUAL);
        require_of_points(node % 2 == 0 ? coordinate <= cut.value : coordinate >= cut.value,
                          "each point lies on its side of the splits above it");
        require_of_points(least_rows[node] <= found, "no row is below a node's least");
      }
    }
  }
}

}  // namespace

void nearest_on_host(const point_core& index, const void* query, std::size_t k, double max_distance,
                     row* rows, void* distances) {
  check_neighbour_count(k);
  const auto lock = index.memory.read_on_host();
  with_point_layout(index.type, [&]<class Layout>(Layout) {
    auto own = started_on_host<Layout>(index, {query, nullptr, max_distance}, "max_distance");
    std::vector<typename Layout::match> heap(k);
    typename Layout::nearest found{heap.data(), static_cast<std::uint32_t>(k)};
    Layout::find_nearest(&own, npos, &found);
    while (found.count != 0) {
      const auto furthest = Layout::take_furthest(&found);
      rows[found.count] = furthest.row;
      static_cast<typename Layout::real*>(distances)[found.count] =
          Layout::given_distance(furthest);
    }
  });
}

std::uint32_t collect_on_host(const point_core& index, const point_range& range,
                              std::vector<row>* rows) {
  const auto lock = index.memory.read_on_host();
  return with_point_layout(index.type, [&]<class Layout>(Layout) {
    const auto started = started_on_host<Layout>(index, range, "the radius");
    const auto collect = [&](row* out, std::uint32_t room) {
      auto own = started;
      return Layout::collect(&own, range.high != nullptr ? COPSE_BOX : COPSE_BALL, 0, out, room);
    };
    const std::uint32_t count = collect(nullptr, 0);
    if (rows != nullptr) {
      rows->resize(count);
      collect(rows->data(), count);
      std::ranges::sort(*rows);
    }
    return count;
  });
}

void verify_points(const point_core& index) {
  const index_image image(index.memory);
  with_point_layout(index.type, [&]<class Layout>(Layout) {
    verify_layout<Layout>(index, image.as<typename Layout::header>());
  });
}

}  // namespace copse::detail
