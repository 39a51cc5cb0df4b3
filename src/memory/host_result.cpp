#include <copse/detail/host_result.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <memory>

#include "memory/copy_crew.hpp"
#include "runtime/context_state.hpp"
#include "runtime/worker_pool.hpp"

namespace copse::detail {

void provide_pages(const context& device, void* fresh, std::size_t bytes) {
  constexpr std::size_t page_bytes = 4096;
  constexpr std::size_t huge_page_bytes = std::size_t{2} << 20;
  // Less than two huge pages is not worth waking a thread.
  if (std::align(huge_page_bytes, 2 * huge_page_bytes, fresh, bytes) == nullptr) {
    return;
  }
  const std::size_t huge_pages = bytes / huge_page_bytes;
  madvise(fresh, huge_pages * huge_page_bytes, MADV_HUGEPAGE);
  std::atomic<std::size_t> next = 0;
  state_of(device).part<worker_pool>().run(std::min(threads_for(bytes), huge_pages) - 1, [&] {
    for (std::size_t number = 0; (number = next++) < huge_pages;) {
      for (std::size_t at = 0; at < huge_page_bytes; at += page_bytes) {
        static_cast<volatile char*>(fresh)[number * huge_page_bytes + at] = 0;
      }
    }
  });
}

}  // namespace copse::detail
