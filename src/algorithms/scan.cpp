#include "algorithms/scan.hpp"

#include "launch/library_program.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {

void exclusive_scan(const region& values, std::size_t count) {
  // Longer chunks mean fewer launches, but leave a GPU idle on short inputs.
  constexpr std::uint32_t chunk = 64;
  const library_program kernels(values.owner(), {"scan.cl"});
  const std::size_t chunks = divide_up(count, chunk);
  region starts(values.owner());
  if (chunks > 1) {
    starts = region::scratch(values.owner(), chunks, sizeof(std::uint64_t));
    kernels["sum_chunks"](at_least(chunks), values, count, chunk, starts);
    exclusive_scan(starts, chunks);
  }
  kernels["scan_chunks"](at_least(chunks), values, count, chunk, starts);
}

std::uint64_t scan_with_total(const region& values, std::size_t count) {
  exclusive_scan(values, count + 1);
  return values.element<std::uint64_t>(count);
}

}  // namespace copse::detail
