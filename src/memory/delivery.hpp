#pragma once

#include <cstddef>

namespace copse::detail {

/// What becomes of elements on their way to the host.
enum class delivery {
  as_they_are,
  /// Rows become signed 64-bit numbers, with -1 for `npos`.
  widened
};

/// How many bytes arrive for so many that were sent.
constexpr std::size_t delivered_bytes(std::size_t bytes, delivery form) {
  return form == delivery::widened ? 2 * bytes : bytes;
}

/// Copies `bytes` of the source in that form.
void deliver(std::byte* target, const std::byte* source, std::size_t bytes, delivery form);

/// The same with stores that go past the cache, where the CPU has them. They need not read the
/// target first, which more than halves the time.
void deliver_uncached(std::byte* target, const std::byte* source, std::size_t bytes, delivery form);

}  // namespace copse::detail
