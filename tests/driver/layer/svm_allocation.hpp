#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "moment.hpp"

namespace copse::test::strict {

/// Of an allocation or a write, only the first so many bytes are watched, poisoned or searched for
/// pointers, which bounds the cost of a call.
constexpr std::size_t inspected_bytes = std::size_t{256} << 10;

/// Fills memory whose content OpenCL leaves undefined, so that nothing can rely on it.
void poison(std::span<std::byte> memory);

struct mapped_range {
  std::span<std::byte> bytes;
  bool writable = false;
  /// An injected fault refused the unmap, so freeing is all that its owner can do.
  bool stuck = false;
};

struct svm_allocation {
  std::span<std::byte> bytes;
  cl_context context = nullptr;
  std::vector<mapped_range> maps{};

  moment used{};
  moment written{};
  /// Blocking calls on it that have not returned.
  int calls_under_way = 0;

  /// The other allocations that the host's last write pointed to. Only the last write counts,
  /// since memory that a pool hands out again still holds the pointers of its earlier life.
  std::vector<std::weak_ptr<svm_allocation>> links{};

  /// What its first bytes should be, outside write maps. Empty if host writes are not watched.
  std::vector<std::byte> expected{};
  /// Whether the device may have changed it since `expected` was taken.
  bool unsettled = false;

  [[nodiscard]] std::string name() const;
  [[nodiscard]] bool write_mapped() const;

  /// Takes the present content of `part` as the right one.
  void expect(std::span<const std::byte> part);
  void expect_all();
  /// Reports a change that neither a write map nor the device accounts for.
  void audit(const std::string& call);

 private:
  [[nodiscard]] std::vector<std::span<const std::byte>> closed_parts() const;
};

}  // namespace copse::test::strict
