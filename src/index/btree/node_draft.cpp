#include "index/btree/node_draft.hpp"

#include <algorithm>
#include <cstring>

#include <copse/key.hpp>

#include "algorithms/transfer.hpp"
#include "memory/allocation.hpp"

namespace copse::detail {

std::byte* node_draft::add_copies(std::size_t first) {
  std::byte* page = pages_.emplace_back((numbers_.size() - first) * node_bytes_).data();
  for (std::size_t i = first; i < numbers_.size(); ++i) {
    copies_[numbers_[i]] = page + (i - first) * node_bytes_;
  }
  return page;
}

void node_draft::fetch(std::span<const std::uint32_t> numbers) {
  const std::size_t first = numbers_.size();
  for (const std::uint32_t number : numbers) {
    if (copies_.try_emplace(number).second) {
      numbers_.push_back(number);
    }
  }
  const std::size_t count = numbers_.size() - first;
  if (count == 0) {
    return;
  }
  std::byte* page = add_copies(first);
  if (memory_.on_host()) {
    for (std::size_t i = 0; i < count; ++i) {
      std::memcpy(page + i * node_bytes_, memory_.start() + numbers_[first + i] * node_bytes_,
                  node_bytes_);
    }
    return;
  }

  ++trips_;
  const context& device = memory_.owner();
  const region nodes(memory_.write_on_device(), 0);
  if (count == 1) {
    nodes.download(page, node_bytes_, numbers_[first] * node_bytes_);
    return;
  }
  const region wanted = region::of(device, {&numbers_[first], nullptr, count}, sizeof(row));
  const region found = region::scratch(device, count, node_bytes_);
  gatherer(nodes, ledger_.end, node_bytes_, nullptr)(wanted, count, found);
  found.download(page, count * node_bytes_);
}

void* node_draft::at(std::uint32_t number) {
  if (const auto known = copies_.find(number); known != copies_.end()) {
    return known->second;
  }
  fetch({&number, 1});
  return copies_[number];
}

std::uint32_t node_draft::allocate(std::uint32_t places) {
  const std::vector<std::uint32_t>& spare = ledger_.released.at(places - 1);
  std::size_t& reused = reused_.at(places - 1);
  const auto number = static_cast<std::uint32_t>(
      reused < spare.size() ? spare[spare.size() - ++reused] : std::exchange(end_, end_ + places));
  const std::size_t first = numbers_.size();
  for (std::uint32_t place = 0; place < places; ++place) {
    numbers_.push_back(number + place);
  }
  add_copies(first);
  return number;
}

void node_draft::release(std::uint32_t number, std::uint32_t places) {
  released_.at(places - 1).push_back(number);
}

void node_draft::grow() {
  const context& device = memory_.owner();
  const std::size_t most = device.device().max_allocation / node_bytes_;
  const auto larger = std::make_shared<allocation>(
      device, std::max(end_, std::min(end_ + end_ / 2, most)) * node_bytes_);
  region(larger, 0).copy_from(region(memory_.write_on_device(), 0), ledger_.end * node_bytes_);
  memory_.replace({larger});
}

void node_draft::commit() {
  for (std::size_t size = 0; size < released_.size(); ++size) {
    std::vector<std::uint32_t>& spare = ledger_.released.at(size);
    if (spare.capacity() < spare.size() + released_.at(size).size()) {
      spare.reserve(2 * spare.size() + released_.at(size).size());
    }
  }
  const bool on_host = memory_.on_host();
  if (end_ * node_bytes_ > memory_.bytes()) {
    grow();
  }

  if (on_host) {
    memory_.write_on_host();
    for (const auto& [number, copy] : copies_) {
      std::memcpy(memory_.start() + number * node_bytes_, copy, node_bytes_);
    }
  } else {
    std::vector<std::byte> joined;
    joined.reserve(numbers_.size() * node_bytes_);
    for (const std::vector<std::byte>& page : pages_) {
      joined.insert(joined.end(), page.begin(), page.end());
    }
    const context& device = memory_.owner();
    const std::size_t count = numbers_.size();
    scatter(region::of(device, {joined.data(), nullptr, count}, node_bytes_),
            region::of(device, {numbers_.data(), nullptr, count}, sizeof(row)), count, node_bytes_,
            region(memory_.write_on_device(), 0));
  }

  ledger_.end = end_;
  for (std::size_t size = 0; size < released_.size(); ++size) {
    std::vector<std::uint32_t>& spare = ledger_.released.at(size);
    spare.resize(spare.size() - reused_.at(size));
    spare.insert(spare.end(), released_.at(size).begin(), released_.at(size).end());
  }
}

}  // namespace copse::detail
