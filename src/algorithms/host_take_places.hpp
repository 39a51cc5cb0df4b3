#pragma once

// Where the rows of a block lie among the chunks of a host column.

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <copse/key.hpp>

namespace copse::detail {

/// What is fetched for so many stays in a core's own caches.
inline constexpr std::size_t rows_per_fetch = 2048;

/// Finds the chunk of a row, in constant time unless many chunks are far shorter than the others.
class chunk_finder {
 public:
  /// From the first row of each chunk, and then the size.
  explicit chunk_finder(std::vector<row> starts);

  [[nodiscard]] const std::vector<row>& starts() const noexcept { return starts_; }

  [[nodiscard]] std::uint32_t chunk_of(row wanted) const {
    std::uint32_t chunk = guesses_[wanted >> shift_];
    chunk += starts_[chunk + 1] <= wanted ? 1U : 0U;
    return starts_[chunk + 1] > wanted ? chunk : search(wanted);
  }

 private:
  [[nodiscard]] std::uint32_t search(row wanted) const;

  std::vector<row> starts_;
  unsigned shift_ = 0;
  /// The chunk of every row that is a multiple of `1 << shift_`.
  std::vector<std::uint32_t> guesses_;
};

/// A gap lies at the start of one more chunk, after the last.
struct row_place {
  std::uint32_t chunk;
  row position;
};

/// Up to `rows_per_fetch` rows, and at least one.
class row_block {
 public:
  row_block(std::span<const row> all, std::size_t start);

  /// For those of the last call, if it had the same finder, it has nothing to do.
  const row_place* places(const chunk_finder& finder);

  /// Its place among all the rows.
  std::size_t first;
  std::span<const row> rows;
  row least = npos;
  /// `npos` if there is a gap.
  row most = 0;

 private:
  const chunk_finder* placed_by_ = nullptr;
  std::array<row_place, rows_per_fetch> places_;
};

}  // namespace copse::detail
