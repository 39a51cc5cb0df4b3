#include "algorithms/host_take_strings.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "column/host_numbers.hpp"
#include "memory/copy_crew.hpp"
#include "memory/result_pages.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// A string of up to so many bytes is copied as one vector. A record is one, and ends in the length.
constexpr std::size_t vector_bytes = 16;
// A gap among strings of one length takes as much room as a string, so they may not be long.
constexpr std::size_t most_even_bytes = 64;

std::size_t length_in(const std::byte* record) {
  return std::to_integer<std::size_t>(record[vector_bytes - 1]);
}

/// A block's offsets, from that of its first string on.
template <class Length>
void write_offsets(const row_block& block, std::uint64_t origin, const string_fetch::target& out,
                   Length length_at) {
  const std::size_t count = block.rows.size();
  write_block(out.offsets + block.first * out.offset_bytes, count * out.offset_bytes, out.streamed,
              [&](std::byte* offsets) {
                const auto add_up = [=]<class Offset>(Offset next) {
                  for (std::size_t i = 0; i < count; ++i) {
                    reinterpret_cast<Offset*>(offsets)[i] = next;
                    next += static_cast<Offset>(length_at(i));
                  }
                };
                out.offset_bytes == sizeof(std::uint32_t)
                    ? add_up(static_cast<std::uint32_t>(origin))
                    : add_up(origin);
              });
}

}  // namespace

/// Calls `use(i, run, start, length)`. A null is empty.
template <class Use>
void string_fetch::for_each_string(const source_runs& source, row_block& block, Use use) const {
  const bool null_bytes = null_bytes_;
  source.with_places(block, [&](const auto places, bool scattered) {
    const auto visit = [&]<class Offset>(Offset) {
      for_each_source(places, block.rows.size(), scattered,
                      [&](std::size_t i, const std::byte* element) {
                        const auto [start, end] = load_unaligned<std::array<Offset, 2>>(element);
                        const std::size_t kept = std::size_t{is_null_at(places, i, null_bytes)} - 1;
                        use(i, places.run(i), start, (end - start) & kept);
                      });
    };
    source.width == sizeof(std::uint32_t) ? visit(std::uint32_t{}) : visit(std::uint64_t{});
  });
}

string_fetch::string_fetch(const column_state& given, std::size_t count, source_runs& source)
    : null_bytes_(given.host->layout().null_bytes),
      block_starts_(divide_up(count, rows_per_fetch) + 1) {
  given.host->check(given.device);
  const string_lengths lengths = given.host->lengths();
  if (lengths.are_equal() && lengths.bound() <= most_even_bytes) {
    way_ = way::one_length;
    for (source_run& run : source.runs) {
      run.elements = run.characters.data() + (source.width == sizeof(std::uint32_t)
                                                  ? load_unaligned<std::uint32_t>(run.elements)
                                                  : load_unaligned<std::uint64_t>(run.elements));
      run.stride = static_cast<std::ptrdiff_t>(lengths.bound());
    }
    source.width = lengths.bound();
    for (std::size_t i = 1; i < block_starts_.size(); ++i) {
      block_starts_[i] = std::min(rows_per_fetch, count - (i - 1) * rows_per_fetch) * source.width;
    }
  } else if (lengths.bound() < vector_bytes && count >= given.size * least_uses_of_a_copy) {
    way_ = way::from_records;
    make_records(given, source);
  }
}

void string_fetch::make_records(const column_state& given, source_runs& source) const {
  const std::shared_ptr<std::byte> records = result_memory(given.device, given.size * vector_bytes);
  for_each_source_block(given.device, given.size, vector_bytes, [&](row_block& block) {
    std::byte* const first = records.get() + block.least * vector_bytes;
    std::fill_n(first, block.rows.size() * vector_bytes, std::byte{});
    for_each_string(
        source, block,
        [=](std::size_t i, const source_run& run, std::uint64_t start, std::size_t length) {
          std::copy_n(run.characters.data() + start, length, first + i * vector_bytes);
          first[i * vector_bytes + vector_bytes - 1] = static_cast<std::byte>(length);
        });
  });
  source.width = vector_bytes;
  source.use_copy(records, vector_bytes);
}

void string_fetch::measure(const source_runs& source, row_block& block) {
  std::uint64_t bytes = 0;
  if (way_ == way::by_offsets) {
    for_each_string(source, block,
                    [&](std::size_t, const source_run&, std::uint64_t, std::size_t length) {
                      bytes += length;
                    });
  } else {
    source.with_places(block, [&](const auto places, bool scattered) {
      std::size_t sum = 0;
      for_each_source(places, block.rows.size(), scattered,
                      [&](std::size_t, const std::byte* record) { sum += length_in(record); });
      bytes = sum;
    });
  }
  block_starts_[block.first / rows_per_fetch + 1] = bytes;
}

void string_fetch::add_up() {
  std::partial_sum(block_starts_.begin(), block_starts_.end(), block_starts_.begin());
}

void string_fetch::fetch(const source_runs& source, row_block& block, const target& out) const {
  if (way_ == way::by_offsets) {
    return fetch_by_offsets(source, block, out);
  }
  if (way_ == way::from_records) {
    return fetch_records(source, block, out);
  }
  const std::size_t length = source.width;
  write_offsets(block, block.first * length, out, [=](std::size_t) { return length; });
  write_block(out.characters + block.first * length, block.rows.size() * length, out.streamed,
              [&](std::byte* characters) { source.copy_rows(block, characters, length); });
}

void string_fetch::fetch_records(const source_runs& source, row_block& block,
                                 const target& out) const {
  // Each record overwrites the rest of the one before.
  alignas(64) std::array<std::byte, rows_per_fetch * vector_bytes> characters;
  std::array<std::uint8_t, rows_per_fetch> lengths;
  source.with_places(block, [&](const auto places, bool scattered) {
    std::byte* next = characters.data();
    for_each_source(places, block.rows.size(), scattered,
                    [&](std::size_t i, const std::byte* record) {
                      const std::size_t length = length_in(record);
                      std::memcpy(next, record, vector_bytes);
                      lengths[i] = static_cast<std::uint8_t>(length);
                      next += length;
                    });
  });
  const std::uint64_t* const bounds = &block_starts_[block.first / rows_per_fetch];
  write_offsets(block, bounds[0], out, [&](std::size_t i) { return lengths[i]; });
  (out.streamed ? deliver_uncached : deliver)(out.characters + bounds[0], characters.data(),
                                              bounds[1] - bounds[0], delivery::as_they_are);
}

void string_fetch::fetch_by_offsets(const source_runs& source, row_block& block,
                                    const target& out) const {
  struct found_string {
    const std::byte* start;
    /// Up to the end of its buffer.
    std::size_t readable;
    std::size_t length;
  };
  std::array<found_string, rows_per_fetch> found;
  for_each_string(
      source, block,
      [&](std::size_t i, const source_run& run, std::uint64_t start, std::size_t length) {
        found[i] = {run.characters.data() + start, run.characters.size() - start, length};
      });
  const std::size_t count = block.rows.size();
  const std::uint64_t* const bounds = &block_starts_[block.first / rows_per_fetch];
  write_offsets(block, bounds[0], out, [&](std::size_t i) { return found[i].length; });
  write_block(out.characters + bounds[0], bounds[1] - bounds[0], out.streamed,
              [&](std::byte* next) {
                std::size_t room = bounds[1] - bounds[0];
                for (std::size_t i = 0; i < count; ++i) {
                  __builtin_prefetch(found[std::min(i + rows_fetched_ahead, count - 1)].start);
                  const auto [start, readable, length] = found[i];
                  copy_string(start, length, std::min(readable, room), next);
                  next += length;
                  room -= length;
                }
              });
}

}  // namespace copse::detail
