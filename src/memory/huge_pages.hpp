#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <span>

namespace copse::detail {

inline constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;

/// Asks for huge pages, which are quicker to provide and to search at random, for memory that has
/// not been touched yet. Gives the part of it that can have them.
inline std::span<std::byte> advise_huge_pages(void* fresh, std::size_t bytes) {
  if (std::align(huge_page_bytes, huge_page_bytes, fresh, bytes) == nullptr) {
    return {};
  }
  const std::span whole(static_cast<std::byte*>(fresh), bytes - bytes % huge_page_bytes);
  madvise(whole.data(), whole.size(), MADV_HUGEPAGE);
  return whole;
}

}  // namespace copse::detail
