#include "svm_allocation.hpp"

#include <algorithm>
#include <cstring>

#include "breaches.hpp"

namespace copse::test::strict {

void poison(std::span<std::byte> memory) {
  std::memset(memory.data(), 0xA5, std::min(memory.size(), inspected_bytes));
}

std::string svm_allocation::name() const {
  return "an allocation of " + std::to_string(bytes.size()) + " bytes";
}

bool svm_allocation::write_mapped() const {
  return std::ranges::any_of(maps, &mapped_range::writable);
}

void svm_allocation::expect(std::span<const std::byte> part) {
  const auto offset = static_cast<std::size_t>(part.data() - bytes.data());
  if (offset < expected.size()) {
    std::memcpy(&expected[offset], part.data(), std::min(part.size(), expected.size() - offset));
  }
}

void svm_allocation::expect_all() {
  for (const auto part : closed_parts()) {
    expect(part);
  }
  unsettled = false;
}

void svm_allocation::audit(const std::string& call) {
  if (unsettled) {
    return;
  }
  for (const auto part : closed_parts()) {
    const std::byte* right = expected.data() + (part.data() - bytes.data());
    if (std::memcmp(part.data(), right, part.size()) != 0) {
      const std::byte* changed = std::mismatch(part.data(), part.data() + part.size(), right).first;
      report(call, "byte " + std::to_string(changed - bytes.data()) + " of " + name() +
                       " was written outside a write map");
      expect(part);
    }
  }
}

/// The watched bytes that no write map covers. `maps` is in order of address.
std::vector<std::span<const std::byte>> svm_allocation::closed_parts() const {
  std::vector<std::span<const std::byte>> parts;
  const std::byte* from = bytes.data();
  const auto close_up_to = [&](const std::byte* end) {
    end = std::min<const std::byte*>(end, bytes.data() + expected.size());
    if (from < end) {
      parts.emplace_back(from, end);
    }
  };
  for (const mapped_range& range : maps) {
    if (range.writable) {
      close_up_to(range.bytes.data());
      from = range.bytes.data() + range.bytes.size();
    }
  }
  close_up_to(bytes.data() + bytes.size());
  return parts;
}

}  // namespace copse::test::strict
