#include "index/btree/node_draft.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <stdexcept>

#include <copse/key.hpp>

#include "algorithms/transfer.hpp"
#include "column/words.hpp"
#include "memory/allocation.hpp"

namespace copse::detail {

node_draft::node_draft(index_memory& memory, node_ledger& ledger, std::size_t place_bytes,
                       std::size_t most_places)
    : memory_(memory),
      ledger_(ledger),
      place_bytes_(place_bytes),
      most_places_(most_places),
      copies_(memory.owner(), most_places * place_bytes, !memory.on_host()),
      directory_(std::bit_ceil(most_places + 1), npos),
      end_(ledger.end) {}

std::uint32_t& node_draft::entry_for(std::uint32_t number) {
  for (std::size_t slot = copse_hash(number);; ++slot) {
    std::uint32_t& position = directory_[slot & (directory_.size() - 1)];
    if (position == npos || numbers_[position] == number) {
      return position;
    }
  }
}

void node_draft::request(std::uint32_t number, std::uint32_t places) {
  std::uint32_t& position = entry_for(number);
  if (position != npos) {
    return;
  }
  if (numbers_.size() + places > most_places_) {
    throw std::logic_error("an edit of a btree touched more nodes than it could");
  }
  position = static_cast<std::uint32_t>(numbers_.size());
  for (std::uint32_t place = 0; place < places; ++place) {
    numbers_.push_back(number + place);
  }
}

void node_draft::fetch() {
  const std::size_t first = std::exchange(fetched_, numbers_.size());
  const std::size_t count = fetched_ - first;
  if (memory_.on_host() || count == 0) {
    for (std::size_t i = first; i < fetched_; ++i) {
      std::memcpy(copy_at(i), memory_.start() + numbers_[i] * place_bytes_, place_bytes_);
    }
    return;
  }

  ++trips_;
  const context& device = memory_.owner();
  const region nodes(memory_.write_on_device());
  if (count == 1 || (count == 2 && numbers_[first] + 1 == numbers_.back())) {
    nodes.from(numbers_[first] * place_bytes_).download(copy_at(first), count * place_bytes_);
    return;
  }
  const region wanted = region::of(device, {&numbers_[first], nullptr, count}, sizeof(row));
  const region found = region::scratch(device, count, place_bytes_);
  gatherer(nodes, ledger_.end, place_bytes_, nullptr)(wanted, count, found);
  found.download(copy_at(first), count * place_bytes_);
}

void* node_draft::at(std::uint32_t number, std::uint32_t places) {
  const std::uint32_t& position = entry_for(number);
  if (position >= fetched_) {
    request(number, places);
    fetch();
  }
  return copy_at(position);
}

std::uint32_t node_draft::allocate(std::uint32_t places) {
  const std::vector<std::uint32_t>& spare = ledger_.released.at(places - 1);
  std::size_t& reused = reused_.at(places - 1);
  const auto number = static_cast<std::uint32_t>(
      reused < spare.size() ? spare[spare.size() - ++reused] : std::exchange(end_, end_ + places));
  fetch();
  request(number, places);
  fetched_ = numbers_.size();
  std::memset(at(number, places), 0xFF, places * place_bytes_);
  return number;
}

void node_draft::release(std::uint32_t number, std::uint32_t places) {
  released_.at(places - 1).push_back(number);
}

void node_draft::grow() {
  const context& device = memory_.owner();
  const std::size_t most = device.device().max_allocation / place_bytes_;
  const auto larger =
      memory_.allocate(std::max(end_, std::min(end_ + end_ / 2, most)) * place_bytes_);
  const std::size_t used = ledger_.end * place_bytes_;
  region(larger).copy_from(region(memory_.write_on_device()), used);
  region(larger).from(used).fill(0xFF, larger->bytes() - used);
  memory_.replace({larger});
}

void node_draft::commit(bool& written) {
  for (std::size_t size = 0; size < released_.size(); ++size) {
    std::vector<std::uint32_t>& spare = ledger_.released.at(size);
    if (spare.capacity() < spare.size() + released_.at(size).size()) {
      spare.reserve(2 * spare.size() + released_.at(size).size());
    }
  }
  const bool on_host = memory_.on_host();
  if (end_ * place_bytes_ > memory_.bytes()) {
    grow();
  }

  if (on_host) {
    memory_.write_on_host();
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
      std::memcpy(memory_.start() + numbers_[i] * place_bytes_, copy_at(i), place_bytes_);
    }
  } else {
    const context& device = memory_.owner();
    const std::size_t count = numbers_.size();
    const region copies = region::of(device, {copies_.data(), nullptr, count}, place_bytes_);
    const region numbers = region::of(device, {numbers_.data(), nullptr, count}, sizeof(row));
    const region nodes(memory_.write_on_device());
    prepare_scatter(device, place_bytes_);
    written = true;
    scatter(copies, numbers, count, place_bytes_, nodes);
  }

  ledger_.end = end_;
  for (std::size_t size = 0; size < released_.size(); ++size) {
    std::vector<std::uint32_t>& spare = ledger_.released.at(size);
    spare.resize(spare.size() - reused_.at(size));
    spare.insert(spare.end(), released_.at(size).begin(), released_.at(size).end());
  }
}

}  // namespace copse::detail
