#include "algorithms/host_take_places.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "column/host_bits.hpp"
#include "memory/copy_crew.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// With so many, two chunks seldom start between two guesses.
constexpr std::size_t guesses_per_chunk = 4;

}  // namespace

chunk_finder::chunk_finder(std::vector<row> starts) : starts_(std::move(starts)) {
  const std::size_t size = starts_.back();
  shift_ = static_cast<unsigned>(std::bit_width(size / (starts_.size() * guesses_per_chunk) / 2));
  std::uint32_t chunk = 0;
  for (std::size_t first = 0; first < size; first += std::size_t{1} << shift_) {
    while (starts_[chunk + 1] <= first) {
      ++chunk;
    }
    guesses_.push_back(chunk);
  }
}

std::uint32_t chunk_finder::search(row wanted) const {
  return static_cast<std::uint32_t>(std::ranges::upper_bound(starts_, wanted) - starts_.begin() -
                                    1);
}

row_block::row_block(std::span<const row> next, std::size_t place)
    : first(place), rows(next.first(std::min(rows_per_fetch, next.size()))) {
  row low = npos;
  row high = 0;
  unsigned missing = 0;
  for (const row one : rows) {
    low = std::min(low, one);
    high = std::max(high, one + 1);
    missing |= one == npos ? 1U : 0U;
  }
  least = low;
  end = high;
  has_gaps = missing != 0;
}

std::size_t row_block::write_validity(std::byte* out) {
  if (!gap_count_) {
    std::array<std::uint8_t, rows_per_fetch> flags;
    std::ranges::transform(rows, flags.data(), [](row one) { return one == npos; });
    gap_count_ = pack_bits(flags.data(), rows.size(), true, validity_.data());
  }
  std::copy_n(validity_.data(), divide_up(rows.size(), 8), out);
  return *gap_count_;
}

const row_place* row_block::places(const chunk_finder& finder) {
  if (std::exchange(placed_by_, &finder) == &finder) {
    return places_.data();
  }
  const row* const starts = finder.starts().data();
  const auto gap_chunk = static_cast<std::uint32_t>(finder.starts().size() - 1);
  // Gaps come at random, so no branch depends on them.
  const auto place_all = [&](auto chunk_of) {
    const row any = least;
    std::ranges::transform(rows, places_.data(), [=](row one) {
      const row gap = one == npos ? npos : 0;
      const std::uint32_t chunk = chunk_of((one & ~gap) | (any & gap));
      return row_place{(chunk & ~gap) | (gap_chunk & gap), (one - starts[chunk]) & ~gap};
    });
  };
  if (gap_chunk <= 1 || least == npos) {
    place_all([](row) { return 0U; });
  } else {
    place_all([&](row one) { return finder.chunk_of(one); });
  }
  return places_.data();
}

void source_runs::copy_rows(row_block& block, std::byte* out, std::size_t stride) const {
  with_places(block, [&, bytes = width](const auto places, bool scattered) {
    const auto copy_each = [&](auto copy_one) {
      for_each_source(
          places, block.rows.size(), scattered,
          [=](std::size_t i, const std::byte* element) { copy_one(out + i * stride, element); });
    };
    // A constant length needs no call, so other lengths take two such parts, which overlap.
    const auto copy_in_parts = [&]<std::size_t Part>(std::index_sequence<Part>) {
      if (bytes == Part) {
        return copy_each([](std::byte* to, const std::byte* from) { std::memcpy(to, from, Part); });
      }
      copy_each([last = bytes - Part](std::byte* to, const std::byte* from) {
        std::memcpy(to, from, Part);
        std::memcpy(to + last, from + last, Part);
      });
    };
    switch (std::bit_floor(bytes)) {
      case 0:
        return;
      case 1:
        return copy_in_parts(std::index_sequence<1>());
      case 2:
        return copy_in_parts(std::index_sequence<2>());
      case 4:
        return copy_in_parts(std::index_sequence<4>());
      case 8:
        return copy_in_parts(std::index_sequence<8>());
      case 16:
        return copy_in_parts(std::index_sequence<16>());
      default:
        return copy_each(
            [=](std::byte* to, const std::byte* from) { std::memcpy(to, from, bytes); });
    }
  });
}

void source_runs::use_copy(std::shared_ptr<std::byte> elements, std::size_t stride) {
  copy = std::move(elements);
  for (std::size_t i = 0; i + 1 < finder->starts().size(); ++i) {
    runs[i].elements = copy.get() + finder->starts()[i] * stride;
    runs[i].stride = static_cast<std::ptrdiff_t>(stride);
  }
}

void for_each_source_block(const context& device, std::size_t size, std::size_t row_bytes,
                           const std::function<void(row_block&)>& visit) {
  share_out(device, size, rows_per_fetch, size * row_bytes,
            [&](std::size_t first, std::size_t count) {
              std::array<row, rows_per_fetch> rising;
              std::iota(rising.begin(), rising.end(), static_cast<row>(first));
              row_block block({rising.data(), count}, 0);
              visit(block);
            });
}

}  // namespace copse::detail
