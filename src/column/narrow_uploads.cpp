#include "column/narrow_uploads.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <numeric>
#include <vector>

#include "column/host_numbers.hpp"
#include "column/piece_cutter.hpp"
#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

// What so many rows lack is rare.
constexpr std::size_t sampled_rows = 1024;
// Room for eight times the outliers that the sample is likely to miss.
constexpr std::size_t rows_per_outlier = 128;
// They stay in a core's first cache.
constexpr std::size_t rows_per_distances = 2048;

bool is_worth_narrowing(const column_state& own) {
  const tuning& tuned = tuning_of(own.device);
  return !tuned.search_host_memory && own.size != 0 && own.size >= tuned.narrowed_min_rows;
}

/// Calls `use(row)`. The steps are uneven, so that no period hides a value.
template <class Use>
void for_each_sampled(const column_state& own, Use use) {
  const std::size_t step = divide_up(own.size, sampled_rows);
  for (std::size_t i = 0; i < own.size; i += step) {
    use(own.first + std::min(own.size - 1, i + i / step * 7919 % step));
  }
  use(own.first + own.size - 1);
}

kernel narrow_kernel(const context& device, std::string_view name) {
  return library_program(device, {"column/narrow.cl"})[name];
}

/// As in kernels/column/narrow.cl.
struct outlier {
  std::uint64_t position;
  std::uint64_t number;
};

/// `Whole` is unsigned, and the distances wrap.
template <class Whole, class Narrow>
std::optional<shared_column> send_distances(const column_state& own, Whole base) {
  const context& device = own.device;
  const std::size_t room = own.size / rows_per_outlier + 1;
  const auto outliers = std::make_unique_for_overwrite<outlier[]>(room);
  std::atomic<std::size_t> found = 0;
  const auto narrow = [&](std::size_t first, std::size_t count, Narrow* out) {
    std::array<Whole, rows_per_distances> copies;
    const std::byte* given = own.host->plain_elements(own.first + first, count);
    if (given == nullptr) {
      own.host->read_elements(own.first + first, count,
                              reinterpret_cast<std::byte*>(copies.data()));
      given = reinterpret_cast<const std::byte*>(copies.data());
    }
    const auto distance = [given, base](std::size_t i) {
      return static_cast<Whole>(load_unaligned<Whole>(given + i * sizeof(Whole)) - base);
    };
    constexpr Whole most = std::numeric_limits<Narrow>::max();
    Whole bits = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const Whole one = distance(i);
      bits |= one;
      out[i] = static_cast<Narrow>(one);
    }
    for (std::size_t i = 0; bits > most && i < count; ++i) {
      if (const std::size_t place = distance(i) > most ? found++ : room; place < room) {
        outliers[place] = {first + i, static_cast<Whole>(distance(i) + base)};
      }
    }
  };
  const region distances = region::scratch(device, own.size, sizeof(Narrow));
  distances.upload(
      [&](std::byte* out, std::size_t first, std::size_t bytes) {
        const std::size_t count = bytes / sizeof(Narrow);
        for (std::size_t done = 0; done < count && found <= room; done += rows_per_distances) {
          narrow(first / sizeof(Narrow) + done, std::min(rows_per_distances, count - done),
                 reinterpret_cast<Narrow*>(out) + done);
        }
      },
      own.size * sizeof(Narrow));
  if (found > room) {
    return std::nullopt;
  }
  const shared_column whole = new_column(device, own.size, stored(own.type));
  const std::uint32_t type = number_of(whole.type.first);
  narrow_kernel(device, "widen_distances")(at_least(own.size), distances, own.size,
                                           number_of(key_type_of<Narrow>().first),
                                           std::uint64_t{base}, type, whole.memory(device));
  if (const std::size_t count = found; count != 0) {
    narrow_kernel(device, "place_outliers")(
        at_least(count), region::of(device, {outliers.get(), nullptr, count}, sizeof(outlier)),
        count, type, whole.memory(device));
  }
  return whole;
}

template <class Number>
std::optional<shared_column> narrowed(const column_state& own) {
  using whole = std::make_unsigned_t<Number>;
  Number least = std::numeric_limits<Number>::max();
  Number most = std::numeric_limits<Number>::min();
  for_each_sampled(own, [&](std::size_t row) {
    Number one = 0;
    own.host->read_elements(row, 1, reinterpret_cast<std::byte*>(&one));
    least = std::min(least, one);
    most = std::max(most, one);
  });
  const whole range = static_cast<whole>(most) - static_cast<whole>(least);
  // The sample's range lies in the middle of the narrow type's, with some room on each side.
  const auto in = [&]<class Narrow>(Narrow) {
    return send_distances<whole, Narrow>(
        own, static_cast<whole>(least) - (std::numeric_limits<Narrow>::max() - range) / 2);
  };
  if (range < UINT8_MAX / 8 * 7) {
    return in(std::uint8_t{});
  }
  if (range < UINT16_MAX / 8 * 7) {
    return in(std::uint16_t{});
  }
  if constexpr (sizeof(Number) > sizeof(std::uint32_t)) {
    if (range < UINT32_MAX / 8 * 7) {
      return in(std::uint32_t{});
    }
  }
  return std::nullopt;
}

/// A record is a string's length in one byte, and then its bytes.
template <std::size_t Width>
struct view_packer {
  static constexpr std::uint32_t most_length =
      std::min<std::uint32_t>(Width - 1, string_view_16::most_inline);

  /// Gives the sum of their lengths.
  std::uint64_t pack(const host_chunk& chunk, std::size_t from, std::size_t count, std::byte* out) {
    const host_chunk own{.elements = chunk.elements, .stride = chunk.stride};
    const bool has_nulls = chunk.nulls != nullptr;
    string_lengths seen = lengths;
    std::uint64_t sum = 0;
    std::uint32_t most = longest;
    for (std::size_t i = 0; i < count; ++i, out += Width) {
      const std::byte* const view = own.element(from + i);
      const std::uint32_t length = has_nulls && data.is_marked_null(chunk, from + i)
                                       ? 0
                                       : load_unaligned<std::uint32_t>(view);
      const std::uint64_t start = load_unaligned<std::uint64_t>(view + 4) << 8 | length;
      std::memcpy(out, &start, std::min(Width, sizeof(start)));
      if constexpr (Width > sizeof(start)) {
        const std::uint64_t rest = load_unaligned<std::uint64_t>(view + 8) >> 24;
        std::memcpy(out + sizeof(start), &rest, sizeof(rest));
      }
      sum += length;
      most = std::max(most, length);
      seen = {seen.any | length, seen.all & length};
    }
    lengths = seen;
    longest = most;
    return sum;
  }

  const host_data& data;
  string_lengths lengths{};
  std::uint32_t longest = 0;
};

template <std::size_t Width>
std::optional<shared_column> send_records(const column_state& own) {
  constexpr std::size_t block = host_data::measured_rows;
  const context& device = own.device;
  if (own.size * Width > most_piece_scratch(device)) {
    return std::nullopt;
  }
  const std::size_t blocks = divide_up(own.size, block);
  std::vector<std::uint64_t> starts(blocks + 1);
  std::atomic<std::uint64_t> any = string_lengths().any;
  std::atomic<std::uint64_t> all = string_lengths().all;
  std::atomic<bool> too_long = false;
  const auto pack = [&](std::byte* out, std::size_t first_byte, std::size_t bytes) {
    view_packer<Width> packer{*own.host};
    const std::size_t end = (first_byte + bytes) / Width;
    for (std::size_t first = first_byte / Width; first < end && !too_long;) {
      const std::size_t count = std::min(end - first, block - first % block);
      std::uint64_t sum = 0;
      own.host->for_each_run(
          own.first + first, count,
          [&](const host_chunk& chunk, std::size_t from, std::size_t run, std::size_t done) {
            sum += packer.pack(chunk, from, run, out + done * Width);
          });
      std::atomic_ref(starts[first / block + 1]) += sum;
      first += count;
      out += count * Width;
    }
    any |= packer.lengths.any;
    all &= packer.lengths.all;
    if (packer.longest > packer.most_length) {
      too_long = true;
    }
  };
  const region records = region::scratch(device, own.size, Width);
  records.upload(pack, own.size * Width);
  if (too_long) {
    return std::nullopt;
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  column_buffers text{{device, sizeof(std::uint64_t), own.size + 1},
                      buffer(device, 1, starts.back())};
  narrow_kernel(device, "unpack_strings")(
      ndrange{blocks * group_items(device.device())}, records, own.size, std::uint32_t{Width},
      std::uint32_t{block},
      region::of(device, {starts.data(), nullptr, starts.size()}, sizeof(std::uint64_t)),
      region(text.elements.memory()), region(text.characters.value().memory()));
  if (own.size == own.host->size()) {
    own.host->accept_measures(std::move(starts), {any, all});
  }
  return shared_column(std::move(text), stored(own.type));
}

}  // namespace

std::optional<shared_column> narrowed_integers(const column_state& own) {
  const key_type type = stored(own.type);
  if (!is_worth_narrowing(own) || type.second != scalar::none) {
    return std::nullopt;
  }
  switch (type.first) {
    case scalar::i32:
      return narrowed<std::int32_t>(own);
    case scalar::u32:
      return narrowed<std::uint32_t>(own);
    case scalar::i64:
      return narrowed<std::int64_t>(own);
    case scalar::u64:
      return narrowed<std::uint64_t>(own);
    default:
      return std::nullopt;
  }
}

std::optional<shared_column> packed_views(const column_state& own) {
  const host_data& data = *own.host;
  if (data.layout().form != element_form::views || !is_worth_narrowing(own)) {
    return std::nullopt;
  }
  // Once they have been measured, a long one is known.
  std::uint64_t bits = data.lengths().bound();
  std::uint32_t longest = 0;
  for_each_sampled(own, [&](std::size_t row) {
    data.for_each_run(
        row, 1, [&](const host_chunk& chunk, std::size_t at, std::size_t, std::size_t) {
          const auto length = load_unaligned<std::uint32_t>(chunk.element(at));
          longest = data.is_marked_null(chunk, at) ? longest : std::max(longest, length);
        });
  });
  bits |= longest;
  return longest > string_view_16::most_inline || bits >= 16 ? std::nullopt
         : bits < 4                                          ? send_records<4>(own)
         : bits < 8                                          ? send_records<8>(own)
                                                             : send_records<16>(own);
}

}  // namespace copse::detail
