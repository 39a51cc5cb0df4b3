#include "table/key_words.hpp"

#include <algorithm>
#include <bit>

#include "column/device_column.hpp"
#include "column/moves.hpp"
#include "column/number_place.hpp"
#include "launch/stretches.hpp"
#include "memory/staging.hpp"

namespace copse::detail {
namespace {

constexpr unsigned most_word_bits = 128;

/// These two are as in kernels/table/key_words.cl.
struct word_place {
  std::uint32_t word_bytes;
  std::uint32_t shift;
  std::uint32_t joins;
  std::uint32_t is_nullable;
  std::array<std::uint64_t, 2> null_field;
};

struct string_layout {
  /// Keeps each byte up to the highest of its bits that varies.
  explicit string_layout(const value_bounds& bounds) {
    for (std::size_t q = 0; q < 4; ++q) {
      const auto any = static_cast<std::uint32_t>(bounds.most.at(q / 2) >> q % 2 * 32);
      const auto lacked = static_cast<std::uint32_t>(bounds.most_inverted.at(q / 2) >> q % 2 * 32);
      for (unsigned byte = 0; byte < 32; byte += 8) {
        const auto width = static_cast<unsigned>(std::bit_width((any & lacked) >> byte & 0xFFU));
        varying.at(q) |= ((1U << width) - 1) << byte;
        drops.at(q) |= (byte - widths.at(q)) << byte;
        widths.at(q) += width;
      }
      common.at(q) = any & ~varying.at(q);
    }
  }

  [[nodiscard]] unsigned bits() const { return widths[0] + widths[1] + widths[2] + widths[3]; }

  std::array<std::uint32_t, 4> common{};
  std::array<std::uint32_t, 4> varying{};
  std::array<std::uint32_t, 4> drops{};
  std::array<std::uint32_t, 4> widths{};
};

/// Without values, it has one number, which no key then uses.
struct number_span {
  number_span(const value_bounds& bounds, bool second)
      : least(std::min(~bounds.most_inverted.at(second ? 1 : 0), bounds.most.at(second ? 1 : 0))),
        span(bounds.most.at(second ? 1 : 0) - least) {}

  std::uint64_t least;
  std::uint64_t span;
};

std::size_t halves_of(key_type type) { return type.second == scalar::none ? 1 : 2; }

key_type word_type(unsigned bits) {
  return bits <= 32   ? key_type{scalar::u32}
         : bits <= 64 ? key_type{scalar::u64}
                      : key_type{scalar::u64, scalar::u64};
}

/// Adds the values of these rows to the bounds. Blocks.
void widen_bounds(std::span<const column> piece, std::span<value_bounds> bounds) {
  const context& device = piece.front().context();
  const library_program kernels = key_kernels(device);
  const stretches all(device, piece.front().size());
  std::size_t places = 0;
  for (const column& one : piece) {
    places += halves_of(stored(one.type())) * all.groups();
  }
  const region reports = region::scratch(device, places, sizeof(value_bounds));
  std::uint32_t first = 0;
  for (const column& one : piece) {
    const column_parts given = readable_parts(one);
    const key_type type = given.values.type;
    const region nulls = memory_of(device, given.nulls);
    for (std::size_t half = 0; half < halves_of(type); ++half) {
      if (is_text(type)) {
        const device_column text = on_device(device, given.values);
        kernels["bound_strings"](all.range(device), text.elements, text.characters, nulls, all,
                                 reports, first);
      } else {
        kernels["bound_numbers"](all.range(device),
                                 reach_column(device, given.values, bytes_of(type)),
                                 place_in(type, half == 1), nulls, all, reports, first);
      }
      first += static_cast<std::uint32_t>(all.groups());
    }
  }

  std::vector<value_bounds> found(places);
  reports.download(found.data(), places * sizeof(value_bounds));
  auto next = found.begin();
  for (std::size_t i = 0; i < piece.size(); ++i) {
    const key_type type = stored(piece[i].type());
    for (std::size_t place = 0; place < halves_of(type) * all.groups(); ++place, ++next) {
      for (const auto side : {&value_bounds::most, &value_bounds::most_inverted}) {
        std::array<std::uint64_t, 2>& own = bounds[i].*side;
        const std::array<std::uint64_t, 2>& more = (*next).*side;
        if (is_text(type)) {
          own = {own[0] | more[0], own[1] | more[1]};
        } else {
          std::uint64_t& half = own.at(place < all.groups() ? 0 : 1);
          half = std::max(half, more[0]);
        }
      }
    }
  }
}

}  // namespace

library_program key_kernels(const context& device) {
  return {device, {"table/key_words.cl", "table/direct_table.cl"}};
}

value_bounds value_bounds::of_type(key_type type) {
  const auto all_of = [](scalar half) {
    return half == scalar::none ? 0 : UINT64_MAX >> (64 - 8 * bytes_of(half));
  };
  return {{all_of(type.first), all_of(type.second)}, {UINT64_MAX, UINT64_MAX}};
}

value_bounds value_bounds::of_codes(std::size_t count) {
  return {{std::max<std::size_t>(count, 1) - 1, 0}, {UINT64_MAX, UINT64_MAX}};
}

std::vector<value_bounds> bounds_of(std::span<const column> columns) {
  std::vector<value_bounds> bounds(columns.size());
  if (!columns.empty() && !columns.front().empty()) {
    for_each_slice(columns, 0, [&](std::size_t, std::span<const column> piece) {
      widen_bounds(piece, bounds);
    });
  }
  return bounds;
}

word_layout::word_layout(std::span<const part> parts, std::size_t most_range) : words_(1) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const key_type type = parts[i].type.value_or(mask_type);
    for (std::size_t half = 0; half < halves_of(type); ++half) {
      const value_bounds& bounds = parts[i].bounds;
      const field own{i, parts[i], half == 1,
                      is_text(type) ? string_layout(bounds).bits()
                                    : static_cast<unsigned>(
                                          std::bit_width(number_span(bounds, half == 1).span))};
      if (words_.back().bits + own.bits() > most_word_bits) {
        words_.emplace_back();
      }
      words_.back().fields.push_back(own);
      words_.back().bits += own.bits();
    }
  }

  const word& first = words_.front();
  const field& top = first.fields.front();
  if (words_.size() == 1 && first.bits < 32) {
    const bool has_span = !top.of.nullable && top.of.type && !is_text(*top.of.type);
    const std::size_t range = has_span ? (number_span(top.of.bounds, false).span + 1)
                                             << (first.bits - top.bits())
                                       : std::size_t{1} << first.bits;
    range_ = range <= most_range ? std::optional(range) : std::nullopt;
  }
  is_verbatim_ = parts.size() == 1 && top.of.type && !top.of.nullable && is_key(*top.of.type) &&
                 (!range_ || bytes_of(*top.of.type) == sizeof(std::uint32_t));
}

packed_key word_layout::pack(const context& device, std::span<const converted_key> columns,
                             std::size_t size, bool flags_unmatched) const {
  const converted_key& only = columns.front();
  if (is_verbatim_ && !range_) {
    return {{only.keys}, 0, flags_unmatched ? only.unusable(device) : row_mask()};
  }
  if (is_verbatim_ && !only.nulls && !only.missed) {
    const number_span numbers(words_.front().fields.front().of.bounds, false);
    const std::uint32_t sign = only.keys.type.first == scalar::i32 ? 1U << 31 : 0;
    return {{only.keys}, static_cast<std::uint32_t>(numbers.least) ^ sign};
  }

  const library_program kernels = key_kernels(device);
  const stretches all(device, size);
  packed_key result;
  for (const word& own : words_) {
    const key_type type = word_type(own.bits);
    const region out = result.words.emplace_back(new_column(device, size, type)).memory(device);
    unsigned shift = own.bits;
    for (const field& one : own.fields) {
      const converted_key& given = columns[one.column];
      const bool is_string = one.of.type && is_text(*one.of.type);
      const number_span numbers(one.of.bounds, one.second);
      const bool takes_all =
          !is_string && !given.missed && (one.of.nullable || !given.nulls) && one.of.type &&
          numbers.span == number_span(value_bounds::of_type(*one.of.type), one.second).span;
      // A word with a bit to spare is never all ones.
      const bool flags = flags_unmatched && !takes_all && own.bits == 8 * bytes_of(type);
      if (flags && !result.unmatched) {
        result.unmatched = {buffer::zeroed(device, 1, size, sharing::coarse), mask_type};
      }
      shift -= one.bits();
      word_place to{static_cast<std::uint32_t>(bytes_of(type)),
                    one.bits() == 0 ? 0 : shift,
                    &one != &own.fields.front(),
                    one.of.nullable,
                    {}};
      to.null_field.at(one.value_bits / 64) = std::uint64_t{1} << one.value_bits % 64;
      const region nulls = memory_of(device, given.nulls);
      const region missed = memory_of(device, given.missed);
      const region unmatched = memory_of(device, flags ? result.unmatched : row_mask());
      if (is_string) {
        const device_column text = on_device(device, given.keys);
        kernels["pack_strings"](all.range(device), text.elements, text.characters,
                                string_layout(one.of.bounds), nulls, missed, to, out, unmatched,
                                all);
      } else {
        kernels["pack_numbers"](
            all.range(device),
            one.of.type ? reach_column(device, given.keys, bytes_of(*one.of.type)) : region(device),
            place_in(one.of.type.value_or(mask_type), one.second), numbers.least, numbers.span,
            nulls, missed, to, out, unmatched, all);
      }
    }
  }
  return result;
}

}  // namespace copse::detail
