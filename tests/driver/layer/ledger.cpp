#include "ledger.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

namespace copse::test::strict {
namespace {

std::uintptr_t number_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

/// The entry of the allocation that holds an address, or null.
template <class Allocations>
const typename Allocations::value_type* entry_holding(const Allocations& all,
                                                      std::uintptr_t address) {
  const auto above = all.upper_bound(address);
  if (above == all.begin()) {
    return nullptr;
  }
  const auto& entry = *std::prev(above);
  return address - entry.first < entry.second->bytes.size() ? &entry : nullptr;
}

}  // namespace

driver_object& ledger::retain(const void* handle, const char* kind) {
  driver_object& retained = objects_[handle];
  retained.kind = kind;
  ++retained.references;
  return retained;
}

bool ledger::release(const void* handle, const char* call) {
  const auto found = objects_.find(handle);
  if (found == objects_.end()) {
    report(call, "the object was released more often than it was retained");
    return false;
  }
  if (--found->second.references == 0) {
    objects_.erase(found);
  }
  return true;
}

driver_object& ledger::object(const void* handle) {
  const auto found = objects_.find(handle);
  return found == objects_.end() ? blank_ = {} : found->second;
}

void ledger::add(svm_allocation allocation) {
  const std::uintptr_t start = number_of(allocation.bytes.data());
  allocations_[start] = std::make_shared<svm_allocation>(std::move(allocation));
}

void ledger::remove(const svm_allocation& allocation) {
  std::erase_if(unsettled_, [&](const allocation_ptr& each) { return each.get() == &allocation; });
  allocations_.erase(number_of(allocation.bytes.data()));
}

ledger::allocation_ptr ledger::holding(const void* address) const {
  const auto* entry = entry_holding(allocations_, number_of(address));
  return entry != nullptr ? entry->second : nullptr;
}

// A key beside a row can look like an address by chance. So a link takes the very start of an
// allocation, or two different addresses inside it.
void ledger::find_links(svm_allocation& allocation, std::span<const std::byte> written) const {
  constexpr std::size_t step = sizeof(std::uintptr_t);
  const std::uintptr_t lowest = allocations_.begin()->first;
  const auto& [last_start, last] = *allocations_.rbegin();
  const std::uintptr_t extent = last_start + last->bytes.size() - lowest;

  struct evidence {
    std::uintptr_t first;
    bool linked = false;
  };
  std::map<std::uintptr_t, evidence> targets;
  allocation.links.clear();
  const std::size_t end = std::min(written.size(), inspected_bytes);
  for (std::size_t offset = 0; offset + step <= end; offset += step) {
    std::uintptr_t word = 0;
    std::memcpy(&word, &written[offset], step);
    const auto* entry = word - lowest < extent ? entry_holding(allocations_, word) : nullptr;
    if (entry == nullptr || entry->second.get() == &allocation) {
      continue;
    }
    evidence& seen = targets.try_emplace(entry->first, evidence{word}).first->second;
    if (!seen.linked && (word == entry->first || word != seen.first)) {
      seen.linked = true;
      allocation.links.emplace_back(entry->second);
    }
  }
}

void ledger::see_end_of(const moment& commands) {
  ended_.include(commands);
  std::erase_if(to_poison_, [&](const auto& entry) {
    const auto& [map, range] = entry.second;
    const bool open = map.within(ended_);
    if (open) {
      poison(range);
    }
    return open;
  });
  std::erase_if(unsettled_, [&](const allocation_ptr& each) {
    const bool idle = each->calls_under_way == 0 && each->used.within(ended_);
    if (idle) {
      each->expect_all();
    }
    return idle;
  });
}

void ledger::poison_after(const moment& map, std::span<std::byte> range) {
  to_poison_[range.data()] = {map, range};
  see_end_of({});
}

void ledger::unsettle(const allocation_ptr& allocation) {
  if (!allocation->expected.empty() && !std::exchange(allocation->unsettled, true)) {
    unsettled_.push_back(allocation);
  }
}

holdings ledger::total() const {
  const auto buffers =
      std::ranges::count_if(objects_, [](const auto& entry) { return entry.second.bytes != 0; });
  return {allocations_.size(), static_cast<std::size_t>(buffers), objects_.size(),
          bytes_of(nullptr)};
}

/// Null stands for every context.
std::uint64_t ledger::bytes_of(cl_context context) const {
  std::uint64_t bytes = 0;
  for (const auto& [start, allocation] : allocations_) {
    bytes += context == nullptr || allocation->context == context ? allocation->bytes.size() : 0;
  }
  for (const auto& [handle, each] : objects_) {
    bytes += context == nullptr || each.context == context ? each.bytes : 0;
  }
  return bytes;
}

void ledger::report_leaks() const {
  std::map<std::string, std::size_t> counts;
  for (const auto& [start, allocation] : allocations_) {
    ++counts[allocation->name()];
  }
  for (const auto& [handle, each] : objects_) {
    ++counts[each.kind];
  }
  for (const auto& [what, count] : counts) {
    report("exit", "leaked " + what + " (" + std::to_string(count) + " in all)");
  }
}

holdings held() { return open_ledger()->total(); }

}  // namespace copse::test::strict
