#include "index/text_order/text_order.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "column/device_column.hpp"
#include "launch/library_program.hpp"
#include "runtime/arithmetic.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

constexpr std::uint32_t text_fan_out = 9;
constexpr std::size_t text_node_bytes = 64;

/// On a CPU, about as many cache misses as a core can overlap.
std::size_t strings_per_item(const context& device) {
  return device.device().kind == device_kind::cpu ? 32 : 1;
}

library_program text_order_kernels(const context& device) {
  return {device, {"index/text_order/text_order.cl"}, {{"SHARE", strings_per_item(device)}}};
}

}  // namespace

text_order::text_order(const context& device, shared_column sorted)
    : device_(device),
      strings_(std::move(sorted)),
      starts_(device),
      nodes_(device),
      depths_(device) {
  const auto size = static_cast<std::uint32_t>(strings_.size);
  if (size == 0) {
    return;
  }
  while (size / top_step_ >= text_fan_out) {
    top_step_ *= text_fan_out;
  }
  std::vector<std::uint32_t> starts{0};
  for (std::uint32_t step = top_step_; step != 0; step /= text_fan_out) {
    starts.push_back(starts.back() + size / step / text_fan_out + 1);
  }
  starts_ = region::of(device, {starts.data(), nullptr, starts.size()}, sizeof(std::uint32_t));
  nodes_ = region::scratch(device, starts.back(), text_node_bytes);
  depths_ = region::scratch(device, starts.back(), sizeof(std::uint64_t));
  tree_bytes_ = starts.back() * (text_node_bytes + sizeof(std::uint64_t));

  const device_column keys = on_device(device, strings_);
  const kernel fill_level = text_order_kernels(device)["fill_level"];
  for (std::uint32_t level = 0, step = top_step_; step != 0; ++level, step /= text_fan_out) {
    const std::uint32_t count = starts[level + 1] - starts[level];
    fill_level(at_least(count), keys.characters, keys.elements, size, step, starts[level], count,
               nodes_, depths_);
  }
}

std::size_t text_order::bytes() const noexcept {
  return strings_.characters.size + (strings_.size + 1) * sizeof(std::uint64_t) + tree_bytes_;
}

shared_column text_order::codes(const typed_column& queries) const {
  return search(queries, false);
}

shared_column text_order::codes_past(const typed_column& prefixes) const {
  return search(prefixes, true);
}

shared_column text_order::search(const typed_column& queries, bool past) const {
  if (strings_.size == 0) {
    return {buffer::zeroed(device_, sizeof(row), queries.size, sharing::coarse), row_type};
  }
  const device_column keys = on_device(device_, strings_);
  const device_column asked = on_device(device_, queries);
  shared_column found = new_column(device_, asked.size, row_type);
  const std::size_t share = strings_per_item(device_);
  // Few to a group, so that a batch of some thousands already spreads over a CPU's cores.
  const ndrange range =
      share == 1 ? at_least(asked.size) : at_least(divide_up(asked.size, share)).local(16);
  text_order_kernels(device_)["place_strings"](
      range, keys.characters, keys.elements, static_cast<std::uint32_t>(keys.size), top_step_,
      starts_, nodes_, depths_, asked.characters, asked.elements, asked.size, std::uint32_t{past},
      found.memory(device_));
  return found;
}

bool text_order::is_sound() const {
  std::vector<row> found(strings_.size);
  codes(strings_).memory(device_).download(found.data(), found.size() * sizeof(row));
  row place = 0;
  return std::ranges::all_of(found, [&](row code) { return code == 2 * place++ + 1; });
}

}  // namespace copse::detail
