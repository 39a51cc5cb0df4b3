// The strings of a host column, read as if they lay end to end. Those without offsets are measured
// once, in blocks, so that threads can start anywhere.

#include <algorithm>
#include <array>
#include <numeric>

#include "column/host_data.hpp"
#include "column/host_numbers.hpp"
#include "memory/copy_crew.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t block_rows = host_data::measured_rows;
constexpr std::size_t blocks_per_share = 64;
// So many cover the wait for a string that lies elsewhere.
constexpr std::size_t views_fetched_ahead = 16;

std::uint64_t offset_at(const host_chunk& chunk, std::size_t position) {
  return chunk.stride == sizeof(std::uint32_t)
             ? load_unaligned<std::uint32_t>(chunk.element(position))
             : load_unaligned<std::uint64_t>(chunk.element(position));
}

/// Each reader gives a string's `length`, and can `copy` a part of it where there is `room`.
struct view_reader {
  const host_data& data;

  [[nodiscard]] std::size_t length(const host_chunk& chunk, std::size_t i) const {
    return data.is_marked_null(chunk, i) ? 0 : load_unaligned<std::uint32_t>(chunk.element(i));
  }
  static void copy(const host_chunk& chunk, std::size_t i, std::size_t skipped, std::size_t count,
                   std::byte* out, std::size_t room) {
    constexpr std::size_t most_inline = string_view_16::most_inline;
    const auto view = load_unaligned<string_view_16>(chunk.element(i));
    const std::byte* const own = chunk.element(i) + sizeof(view.length);
    if (view.length > most_inline) {
      const auto later = load_unaligned<string_view_16>(
          chunk.element(std::min(i + views_fetched_ahead, chunk.size - 1)));
      if (later.buffer < chunk.characters.size() &&
          later.offset < chunk.characters[later.buffer].size()) {
        const std::span rest = chunk.characters[later.buffer].subspan(later.offset);
        __builtin_prefetch(rest.data());
        __builtin_prefetch(rest.data() + std::min(rest.size() - 1, short_copy_bytes - 1));
      }
      const std::span rest = chunk.characters[view.buffer].subspan(view.offset + skipped);
      copy_string(rest.data(), count, std::min(rest.size(), room), out);
    } else if (skipped == 0 && room >= most_inline) {
      // A constant length needs no call.
      std::memcpy(out, own, most_inline);
    } else {
      std::memcpy(out, own + skipped, count);
    }
  }
};

struct fixed_reader {
  std::size_t width;
  bool padded;

  [[nodiscard]] std::size_t length(const host_chunk& chunk, std::size_t i) const {
    const std::byte* const bytes = chunk.element(i);
    std::size_t end = width;
    while (padded && end != 0 && bytes[end - 1] == std::byte{}) {
      --end;
    }
    return end;
  }
  static void copy(const host_chunk& chunk, std::size_t i, std::size_t skipped, std::size_t count,
                   std::byte* out, std::size_t /*room*/) {
    std::memcpy(out, chunk.element(i) + skipped, count);
  }
};

/// A lone surrogate is encoded like any other code point, and so keeps its place in the order.
struct utf32_reader {
  std::size_t points;

  static std::uint32_t bytes_for(std::uint32_t point) {
    return point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4;
  }
  [[nodiscard]] std::size_t length(const host_chunk& chunk, std::size_t i) const {
    std::size_t bytes = 0;
    std::size_t end = 0;
    for (std::size_t k = 0; k < points; ++k) {
      const auto point = load_unaligned<std::uint32_t>(chunk.element(i) + 4 * k);
      bytes += bytes_for(point);
      end = point != 0 ? bytes : end;
    }
    return end;
  }
  static void copy(const host_chunk& chunk, std::size_t i, std::size_t skipped, std::size_t count,
                   std::byte* out, std::size_t /*room*/) {
    constexpr std::array<std::uint32_t, 5> marks{0, 0, 0xC0, 0xE0, 0xF0};
    const std::byte* next = chunk.element(i);
    for (std::size_t at = 0; at < skipped + count; next += 4) {
      const auto point = load_unaligned<std::uint32_t>(next);
      const std::uint32_t bytes = bytes_for(point);
      for (std::uint32_t k = 0; k < bytes; ++k, ++at) {
        const std::uint32_t rest = point >> 6 * (bytes - 1 - k);
        if (at - skipped < count) {
          out[at - skipped] =
              static_cast<std::byte>(k == 0 ? marks[bytes] | rest : 0x80 | rest % 64);
        }
      }
    }
  }
};

template <class Use>
void with_reader(const host_data& data, Use use) {
  const host_layout& layout = data.layout();
  if (layout.form == element_form::views) {
    use(view_reader{data});
  } else if (layout.form == element_form::padded_utf32) {
    use(utf32_reader{layout.width / 4});
  } else {
    use(fixed_reader{layout.width, layout.form == element_form::padded});
  }
}

/// Calls `use(length)` for each of those rows.
template <class Use>
void for_each_length(const host_data& data, std::size_t first, std::size_t count, Use use) {
  with_reader(data, [&](const auto reader) {
    data.for_each_run(first, count,
                      [&](const host_chunk& chunk, std::size_t from, std::size_t run, std::size_t) {
                        for (std::size_t i = from; i < from + run; ++i) {
                          use(reader.length(chunk, i));
                        }
                      });
  });
}

std::uint64_t bytes_of_rows(const host_data& data, std::size_t first, std::size_t count) {
  std::uint64_t bytes = 0;
  for_each_length(data, first, count, [&](std::size_t length) { bytes += length; });
  return bytes;
}

/// Adds those of some rows with offsets. Tells whether the offsets are sound.
template <class Offset>
bool add_lengths(const host_chunk& chunk, std::size_t from, std::size_t count,
                 string_lengths& lengths) {
  const std::byte* const given = chunk.element(from);
  auto bits = load_unaligned<Offset>(given);
  Offset any = 0;
  auto all = static_cast<Offset>(lengths.all);
  for (std::size_t i = 0; i < count; ++i) {
    const auto end = load_unaligned<Offset>(given + (i + 1) * sizeof(Offset));
    const Offset length = end - load_unaligned<Offset>(given + i * sizeof(Offset));
    bits |= end;
    any |= length;
    all &= length;
  }
  lengths = {lengths.any | any, all};
  return static_cast<std::make_signed_t<Offset>>(bits | any) >= 0 &&
         offset_at(chunk, from + count) <= chunk.characters[0].size();
}

}  // namespace

void host_data::measure_strings(const context& device) const {
  const bool has_offsets = layout_.form == element_form::offsets;
  string_starts_.assign(has_offsets ? 1 : divide_up(size(), block_rows) + 1, 0);
  const auto measure = [&](std::size_t first, std::size_t count) {
    string_lengths seen;
    if (has_offsets) {
      for_each_run(
          first, count,
          [&](const host_chunk& chunk, std::size_t from, std::size_t run, std::size_t done) {
            if (!(layout_.width == sizeof(std::uint32_t)
                      ? add_lengths<std::uint32_t>(chunk, from, run, seen)
                      : add_lengths<std::uint64_t>(chunk, from, run, seen))) {
              // It names the row.
              check_rows(first + done, run);
            }
          });
    }
    for (std::size_t from = first; !has_offsets && from < first + count; from += block_rows) {
      const std::size_t rows = std::min(block_rows, size() - from);
      check_rows(from, rows);
      std::uint64_t bytes = 0;
      for_each_length(*this, from, rows, [&](std::size_t length) {
        bytes += length;
        seen = {seen.any | length, seen.all & length};
      });
      string_starts_[from / block_rows + 1] = bytes;
    }
    any_length_ |= seen.any;
    all_lengths_ &= seen.all;
  };
  share_out(device, size(), blocks_per_share * block_rows, size() * layout_.width, measure);
  for (std::size_t i = 0; has_offsets && i < chunks_.size(); ++i) {
    string_starts_.push_back(offset_at(chunks_[i], chunks_[i].size) - offset_at(chunks_[i], 0));
  }
  std::partial_sum(string_starts_.begin(), string_starts_.end(), string_starts_.begin());
}

void host_data::accept_measures(std::vector<std::uint64_t> starts, string_lengths seen) const {
  const std::lock_guard lock(checking_);
  if (!checked_) {
    string_starts_ = std::move(starts);
    any_length_ = seen.any;
    all_lengths_ = seen.all;
    checked_ = true;
  }
}

std::uint64_t host_data::bytes_before(std::size_t position) const noexcept {
  if (position == size()) {
    return string_starts_.back();
  }
  if (layout_.form != element_form::offsets) {
    return string_starts_[position / block_rows] +
           bytes_of_rows(*this, position - position % block_rows, position % block_rows);
  }
  const std::size_t at = chunk_of(position);
  return string_starts_[at] + offset_at(chunks_[at], position - starts_[at]) -
         offset_at(chunks_[at], 0);
}

template <class Offset>
void host_data::read_offsets(std::size_t first, std::size_t count, std::uint64_t origin,
                             Offset* out) const noexcept {
  std::uint64_t next = bytes_before(first) - origin;
  *out++ = static_cast<Offset>(next);
  if (layout_.form != element_form::offsets) {
    return for_each_length(*this, first, count - 1, [&](std::size_t length) {
      *out++ = static_cast<Offset>(next += length);
    });
  }
  for_each_run(
      first, count - 1,
      [&](const host_chunk& chunk, std::size_t from, std::size_t run, std::size_t done) {
        const std::uint64_t shift = next - offset_at(chunk, from);
        const auto shifted = [&]<class Given>(Given) {
          const std::byte* const given = chunk.element(from + 1);
          Offset* const own = out + done;
          for (std::size_t i = 0, end = run; i < end; ++i) {
            own[i] = static_cast<Offset>(load_unaligned<Given>(given + i * sizeof(Given)) + shift);
          }
        };
        chunk.stride == sizeof(std::uint32_t) ? shifted(std::uint32_t{}) : shifted(std::uint64_t{});
        next = offset_at(chunk, from + run) + shift;
      });
}

template void host_data::read_offsets(std::size_t, std::size_t, std::uint64_t,
                                      std::uint32_t*) const noexcept;
template void host_data::read_offsets(std::size_t, std::size_t, std::uint64_t,
                                      std::uint64_t*) const noexcept;

void host_data::read_characters(std::uint64_t first, std::size_t count,
                                std::byte* out) const noexcept {
  auto at = static_cast<std::size_t>(std::ranges::upper_bound(string_starts_, first) -
                                     string_starts_.begin() - 1);
  std::uint64_t skipped = first - string_starts_[at];
  std::byte* const end = out + count;
  if (layout_.form == element_form::offsets) {
    for (; out != end; ++at, skipped = 0) {
      const std::size_t part =
          std::min<std::size_t>(string_starts_[at + 1] - string_starts_[at] - skipped,
                                static_cast<std::size_t>(end - out));
      out = std::copy_n(chunks_[at].characters[0].data() + offset_at(chunks_[at], 0) + skipped,
                        part, out);
    }
    return;
  }
  with_reader(*this, [&](const auto reader) {
    std::size_t position = at * block_rows;
    std::byte* next = out;
    for (std::size_t number = chunk_of(position); next != end; position = starts_[++number]) {
      const host_chunk& chunk = chunks_[number];
      for (std::size_t i = position - starts_[number]; i < chunk.size && next != end; ++i) {
        const std::size_t length = reader.length(chunk, i);
        if (length > skipped) {
          const auto room = static_cast<std::size_t>(end - next);
          const std::size_t part = std::min<std::size_t>(length - skipped, room);
          reader.copy(chunk, i, skipped, part, next, room);
          next += part;
        }
        skipped -= std::min<std::uint64_t>(length, skipped);
      }
    }
  });
}

}  // namespace copse::detail
