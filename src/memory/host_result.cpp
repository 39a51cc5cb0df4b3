#include <copse/detail/host_result.hpp>

#include <algorithm>
#include <atomic>

#include "memory/answer_room.hpp"
#include "memory/copy_crew.hpp"
#include "memory/huge_pages.hpp"
#include "runtime/context_state.hpp"
#include "runtime/worker_pool.hpp"

namespace copse::detail {

void provide_pages(const context& device, void* fresh, std::size_t bytes) {
  constexpr std::size_t page_bytes = 4096;
  require_host_room(device, bytes);
  const std::span<std::byte> pages = advise_huge_pages(fresh, bytes);
  const std::size_t huge_pages = pages.size() / huge_page_bytes;
  if (huge_pages < 2) {
    return;
  }
  std::atomic<std::size_t> next = 0;
  state_of(device).part<worker_pool>().run(std::min(threads_for(bytes), huge_pages) - 1, [&] {
    for (std::size_t number = 0; (number = next++) < huge_pages;) {
      for (std::size_t at = 0; at < huge_page_bytes; at += page_bytes) {
        static_cast<volatile std::byte&>(pages[number * huge_page_bytes + at]) = std::byte{};
      }
    }
  });
}

}  // namespace copse::detail
