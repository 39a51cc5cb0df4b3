#pragma once

// Where the rows of a block lie among the chunks of a host column, and the loops that read them.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <copse/key.hpp>

#include "column/host_bits.hpp"

namespace copse::detail {

/// What is fetched for so many stays in a core's own caches.
inline constexpr std::size_t rows_per_fetch = 2048;
/// So many loads under way cover the wait for memory.
inline constexpr std::size_t rows_fetched_ahead = 32;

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

  /// A bit for each row, which is zero for a gap. Returns the number of gaps.
  std::size_t write_validity(std::byte* out);

  /// How far apart its rows lie, gaps aside.
  [[nodiscard]] std::size_t spread() const { return least < end ? end - least : 0; }

  /// Its place among all the rows.
  std::size_t first;
  std::span<const row> rows;
  row least = npos;
  /// One more than the greatest.
  row end = 0;
  bool has_gaps = false;

 private:
  const chunk_finder* placed_by_ = nullptr;
  std::array<row_place, rows_per_fetch> places_;
  /// Once `validity_` has been made.
  std::optional<std::size_t> gap_count_;
  std::array<std::byte, rows_per_fetch / 8> validity_;
};

/// A column's rows in one of its chunks, or the one row that stands for every gap.
struct source_run {
  const std::byte* elements = nullptr;
  std::ptrdiff_t stride = 0;
  const std::uint8_t* nulls = nullptr;
  std::size_t first_bit = 0;
  /// Those that its offsets point into.
  std::span<const std::byte> characters{};
  /// What its codes or its views' buffers count from in the result, and how many there are.
  std::uint32_t base = 0;
  std::size_t count = 0;
};

/// These two give the run of a block's i-th row, and its position there.
struct within_one_run {
  source_run only;
  const row* rows;
  row start;

  [[nodiscard]] const source_run& run(std::size_t /*i*/) const { return only; }
  [[nodiscard]] row position(std::size_t i) const { return rows[i] - start; }
};

struct across_runs {
  const source_run* runs;
  const row_place* places;

  [[nodiscard]] const source_run& run(std::size_t i) const { return runs[places[i].chunk]; }
  [[nodiscard]] row position(std::size_t i) const { return places[i].position; }
};

template <class Places>
const std::byte* source_element(const Places& places, std::size_t i) {
  return places.run(i).elements + std::ptrdiff_t{places.position(i)} * places.run(i).stride;
}

template <class Places>
std::uint8_t is_null_at(const Places& places, std::size_t i, bool null_bytes) {
  const source_run& run = places.run(i);
  const std::size_t at = run.first_bit + places.position(i);
  return run.nulls == nullptr ? 0 : null_bytes ? run.nulls[at] != 0 : bit_at(run.nulls, at) ^ 1;
}

/// Calls `use(i, element)`.
template <class Places, class Use>
void for_each_source(const Places places, std::size_t count, bool scattered, Use use) {
  std::size_t i = 0;
  if (scattered) {
    for (; i + rows_fetched_ahead < count; ++i) {
      __builtin_prefetch(source_element(places, i + rows_fetched_ahead));
      use(i, source_element(places, i));
    }
  }
#pragma GCC unroll 4
  for (; i < count; ++i) {
    use(i, source_element(places, i));
  }
}

template <class Places>
void copy_elements(const Places& places, std::size_t count, bool scattered, std::size_t width,
                   std::byte* out, std::size_t stride) {
  const auto copy = [&](auto bytes) {
    for_each_source(places, count, scattered, [=](std::size_t i, const std::byte* element) {
      std::memcpy(out + i * stride, element, bytes);
    });
  };
  switch (width) {
    case 0:
      return;
    case 1:
      return copy(std::integral_constant<std::size_t, 1>());
    case 2:
      return copy(std::integral_constant<std::size_t, 2>());
    case 4:
      return copy(std::integral_constant<std::size_t, 4>());
    case 8:
      return copy(std::integral_constant<std::size_t, 8>());
    case 16:
      return copy(std::integral_constant<std::size_t, 16>());
    default:
      return copy(width);
  }
}

}  // namespace copse::detail
