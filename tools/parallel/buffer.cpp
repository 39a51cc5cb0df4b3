#include "parallel/buffer.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <new>

namespace tools {

namespace {

constexpr std::size_t huge_page = std::size_t{1} << 21U;

/// Each block needs the same few megabytes as the one before. By default, glibc would give them
/// back in between, and clearing them again takes about as long as parsing them.
bool keep_freed_memory() noexcept {
#ifdef __GLIBC__
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
  return true;
}

[[maybe_unused]] const bool keeps_freed_memory = keep_freed_memory();

}  // namespace

void* allocate_bytes(std::size_t bytes) {
  auto* const memory = static_cast<char*>(std::malloc(bytes));
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  if (bytes >= 2 * huge_page) {
    const std::size_t before = -reinterpret_cast<std::uintptr_t>(memory) % huge_page;
    madvise(memory + before, (bytes - before) / huge_page * huge_page, MADV_HUGEPAGE);
  }
  return memory;
}

}  // namespace tools
