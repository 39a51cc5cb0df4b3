#include "memory/delivery.hpp"

#include <algorithm>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <copse/key.hpp>

namespace copse::detail {

void deliver(std::byte* target, const std::byte* source, std::size_t bytes, delivery form) {
  if (form == delivery::as_they_are) {
    std::memcpy(target, source, bytes);
    return;
  }
  const auto* rows = reinterpret_cast<const row*>(source);
  std::transform(rows, rows + bytes / sizeof(row), reinterpret_cast<std::int64_t*>(target),
                 [](row one) { return std::int64_t{one + 1} - 1; });
}

void deliver_uncached(std::byte* target, const std::byte* source, std::size_t bytes,
                      delivery form) {
  std::size_t done = 0;
#ifdef __SSE2__
  const std::size_t unaligned = -reinterpret_cast<std::uintptr_t>(target) % sizeof(__m128i);
  done = std::min(unaligned / delivered_bytes(1, form), bytes);
  deliver(target, source, done, form);
  auto* next = reinterpret_cast<__m128i*>(target + unaligned);
  for (; done + sizeof(__m128i) <= bytes; done += sizeof(__m128i)) {
    const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + done));
    if (form == delivery::as_they_are) {
      _mm_stream_si128(next++, part);
    } else {
      const __m128i none = _mm_cmpeq_epi32(part, _mm_set1_epi32(-1));
      _mm_stream_si128(next++, _mm_unpacklo_epi32(part, none));
      _mm_stream_si128(next++, _mm_unpackhi_epi32(part, none));
    }
  }
  // No atomic orders these stores.
  _mm_sfence();
#endif
  deliver(target + delivered_bytes(done, form), source + done, bytes - done, form);
}

}  // namespace copse::detail
