#pragma once

// Where the rows of a block lie among the chunks of a host column, and the loops that read them.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <copse/context.hpp>
#include <copse/key.hpp>

#include "column/host_bits.hpp"
#include "memory/delivery.hpp"

namespace copse::detail {

/// What is fetched for so many stays in a core's own caches.
inline constexpr std::size_t rows_per_fetch = 2048;
/// So many loads under way cover the wait for memory.
inline constexpr std::size_t rows_fetched_ahead = 32;
/// Rows that lie further apart than this miss a core's caches, and its prefetcher cannot guess
/// them.
inline constexpr std::size_t least_scattered_bytes = std::size_t{1} << 20;
/// From so many fetches of each row on, a copy of the source in a better layout pays.
inline constexpr std::size_t least_uses_of_a_copy = 2;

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
  /// The start of `next`, which has that place among all the rows.
  row_block(std::span<const row> next, std::size_t place);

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

/// All the runs of a column, and last that of the gaps, if there may be any.
struct source_runs {
  std::vector<source_run> runs;
  std::shared_ptr<const chunk_finder> finder;
  /// The bytes of an element.
  std::size_t width = 0;
  /// What the runs show, if that is not the column's own memory.
  std::shared_ptr<std::byte> copy;

  /// Calls `use(places, scattered)`.
  template <class Use>
  void with_places(row_block& block, Use use) const {
    const bool scattered =
        block.spread() * (copy ? static_cast<std::size_t>(runs[0].stride) : width) >=
        least_scattered_bytes;
    if (!block.has_gaps) {
      const std::uint32_t chunk = finder->chunk_of(block.least);
      if (block.end <= finder->starts()[chunk + 1]) {
        return use(within_one_run{runs[chunk], block.rows.data(), finder->starts()[chunk]},
                   scattered);
      }
    }
    use(across_runs{runs.data(), block.places(*finder)}, scattered);
  }

  /// The elements at those rows, to places that lie `stride` apart.
  void copy_rows(row_block& block, std::byte* out, std::size_t stride) const;
  /// Reads such a copy of all the elements from now on.
  void use_copy(std::shared_ptr<std::byte> elements, std::size_t stride);
};

/// Shows `visit` all the rows of a source, on as many threads as suit so many bytes for each.
void for_each_source_block(const context& device, std::size_t size, std::size_t row_bytes,
                           const std::function<void(row_block&)>& visit);

/// Has `fill` write a block's bytes. If `streamed`, they go past the cache.
template <class Fill>
void write_block(std::byte* target, std::size_t bytes, bool streamed, Fill fill) {
  // Any numbers or views fit.
  alignas(64) std::array<std::byte, rows_per_fetch * 32> scratch;
  const bool staged = streamed && bytes <= scratch.size();
  fill(staged ? scratch.data() : target);
  if (staged) {
    deliver_uncached(target, scratch.data(), bytes, delivery::as_they_are);
  }
}

}  // namespace copse::detail
