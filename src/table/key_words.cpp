#include "table/key_words.hpp"

#include <algorithm>
#include <bit>
#include <functional>

#include "column/device_column.hpp"
#include "column/moves.hpp"
#include "column/number_place.hpp"
#include "launch/stretches.hpp"
#include "memory/staging.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

constexpr unsigned most_word_bits = 128;

// A guess reads one row in so many.
constexpr std::uint32_t guessing_leap = 16;
// It then allows this share of the span on either side, for the extremes that it has not seen.
constexpr std::uint64_t guessing_margin = 256;

/// These three are as in kernels/table/key_words.cl.
struct word_place {
  std::uint32_t word_bytes;
  std::uint32_t shift;
  std::uint32_t joins;
  std::uint32_t is_nullable;
  std::array<std::uint64_t, 2> null_field;
};

struct number_field {
  std::uint64_t least = 0;
  std::uint64_t span = 0;
  number_place from{};
  std::uint32_t bits = 0;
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

std::size_t half_count(key_type type) { return type.second == scalar::none ? 1 : 2; }

bool overlap_on_host(const typed_column& one, const typed_column& other) {
  const auto starts_before_end = [](const typed_column& a, const typed_column& b) {
    return std::less<>()(a.host, rows_of(b, b.size, 0).host);
  };
  return one.device == nullptr && other.device == nullptr && starts_before_end(one, other) &&
         starts_before_end(other, one);
}

key_type word_type(unsigned bits) {
  return bits <= 32   ? key_type{scalar::u32}
         : bits <= 64 ? key_type{scalar::u64}
                      : key_type{scalar::u64, scalar::u64};
}

/// Adds the values of these rows to the bounds. Blocks.
void widen_bounds(std::span<const column> piece, std::uint32_t leap,
                  std::span<value_bounds> bounds) {
  const context& device = piece.front().context();
  const library_program kernels = key_kernels(device, piece.front().size());
  const stretches all(device, piece.front().size());
  std::size_t places = 0;
  for (const column& one : piece) {
    places += half_count(stored(one.type())) * all.groups();
  }
  const region reports = region::scratch(device, places, sizeof(value_bounds));
  std::uint32_t first = 0;
  for (const column& one : piece) {
    const column_parts given = readable_parts(one);
    const key_type type = given.values.type;
    const region nulls = memory_of(device, given.nulls);
    for (std::size_t half = 0; half < half_count(type); ++half) {
      if (is_text(type)) {
        const device_column text = on_device(device, given.values);
        kernels["bound_strings"](all.range(device), text.elements, text.characters, nulls, leap,
                                 all, reports, first);
      } else {
        kernels["bound_numbers"](all.range(device),
                                 reach_column(device, given.values, bytes_of(type)),
                                 place_in(type, half == 1), nulls, leap, all, reports, first);
      }
      first += static_cast<std::uint32_t>(all.groups());
    }
  }

  std::vector<value_bounds> found(places);
  reports.download(found.data(), places * sizeof(value_bounds));
  auto next = found.begin();
  for (std::size_t i = 0; i < piece.size(); ++i) {
    const key_type type = stored(piece[i].type());
    for (std::size_t place = 0; place < half_count(type) * all.groups(); ++place, ++next) {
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

void add_margin(value_bounds& bounds, key_type type) {
  const value_bounds limits = value_bounds::of_type(type);
  for (std::size_t half = 0; half < half_count(type); ++half) {
    const number_span seen(bounds, half == 1);
    const std::uint64_t margin = seen.span / guessing_margin;
    bounds.most.at(half) += std::min(margin, limits.most.at(half) - bounds.most.at(half));
    bounds.most_inverted.at(half) += std::min(margin, seen.least);
  }
}

}  // namespace

library_program key_kernels(const context& device, std::size_t rows) {
  std::vector<library_program::number> defines;
  if (rows < tuning_of(device).brief_max_rows && group_items(device.device()) != 1) {
    defines.push_back({"ABREAST", 1});
  }
  return {device, {"table/key_words.cl", "table/direct_table.cl"}, defines};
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

std::vector<value_bounds> bounds_of(std::span<const column> columns, bool guessed) {
  std::vector<value_bounds> bounds(columns.size());
  if (!columns.empty() && !columns.front().empty()) {
    for_each_slice(columns, 0, [&](std::size_t, std::span<const column> piece) {
      widen_bounds(piece, guessed ? guessing_leap : 1, bounds);
    });
  }
  for (std::size_t i = 0; guessed && i < columns.size(); ++i) {
    if (const key_type type = stored(columns[i].type()); !is_text(type)) {
      add_margin(bounds[i], type);
    }
  }
  return bounds;
}

word_layout::word_layout(std::span<const part> parts, std::size_t most_range) : words_(1) {
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const key_type type = parts[i].type.value_or(mask_type);
    for (std::size_t half = 0; half < half_count(type); ++half) {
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

std::size_t word_layout::bytes() const {
  std::size_t sum = 0;
  for (const word& own : words_) {
    sum += bytes_of(word_type(own.bits));
  }
  return sum;
}

/// The launches that pack some rows.
class word_layout::writer {
 public:
  writer(const context& device, std::span<const converted_key> columns, std::size_t size,
         packing purpose)
      : device_(device),
        kernels_(key_kernels(device, size)),
        columns_(columns),
        all_(device, size),
        purpose_(purpose),
        strayed_(purpose == packing::checking ? region::zeroed(device, 4, 1) : region(device)) {}

  void write(const word& own) {
    const key_type type = word_type(own.bits);
    result_.words.push_back(new_column(device_, all_.count, type));
    unsigned shift = own.bits;
    for (std::span rest(own.fields); !rest.empty();) {
      const bool is_two = rest.size() > 1 && is_plain(rest[0]) && is_plain(rest[1]) &&
                          rest[0].bits() + rest[1].bits() <= 64;
      const std::span taken = rest.first(is_two ? 2 : 1);
      const field& one = taken.front();
      const unsigned bits = one.bits() + (is_two ? taken[1].bits() : 0);
      shift -= bits;
      word_place to{static_cast<std::uint32_t>(bytes_of(type)),
                    bits == 0 ? 0 : shift,
                    rest.size() != own.fields.size(),
                    one.of.nullable,
                    {}};
      to.null_field.at(one.value_bits / 64) = std::uint64_t{1} << one.value_bits % 64;
      // A word with a bit to spare is never all ones.
      write(taken, to,
            purpose_ == packing::searching && own.bits == 8 * bytes_of(type) &&
                !std::ranges::all_of(taken, [&](const field& each) { return takes_all(each); }));
      rest = rest.subspan(taken.size());
    }
  }

  packed_key result() && {
    result_.strayed = !strayed_.null() && strayed_.element<std::uint8_t>() != 0;
    return std::move(result_);
  }

 private:
  [[nodiscard]] static bool has_numbers(const field& one) {
    return one.of.type && !is_text(*one.of.type);
  }

  [[nodiscard]] bool is_plain(const field& one) const {
    const converted_key& given = columns_[one.column];
    return has_numbers(one) && !one.of.nullable && !given.nulls && !given.missed;
  }

  [[nodiscard]] bool takes_all(const field& one) const {
    return is_plain(one) &&
           number_span(one.of.bounds, one.second).span ==
               number_span(value_bounds::of_type(one.of.type.value()), one.second).span;
  }

  [[nodiscard]] static number_field described(const field& one) {
    const number_span numbers(one.of.bounds, one.second);
    return {numbers.least, numbers.span, place_in(one.of.type.value_or(mask_type), one.second),
            one.value_bits};
  }

  void write(std::span<const field> taken, const word_place& to, bool flags_unmatched) {
    if (flags_unmatched && !result_.unmatched) {
      result_.unmatched = {buffer::zeroed(device_, 1, all_.count, sharing::coarse), mask_type};
    }
    const field& one = taken.front();
    const converted_key& given = columns_[one.column];
    const auto launch = [&](std::string_view name, const auto&... values) {
      kernels_[name](all_.range(device_), values..., memory_of(device_, given.nulls),
                     memory_of(device_, given.missed), to, result_.words.back().memory(device_),
                     flags_unmatched ? memory_of(device_, result_.unmatched) : region(device_),
                     strayed_, all_);
    };
    if (one.of.type && !has_numbers(one)) {
      const device_column text = on_device(device_, given.keys);
      return launch("pack_strings", text.elements, text.characters, string_layout(one.of.bounds));
    }
    const auto reach = [&](const shared_column& numbers) {
      return reach_column(device_, numbers, bytes_of(numbers.type));
    };
    const region high = one.of.type ? reach(given.keys) : region(device_);
    const shared_column& more = columns_[taken.back().column].keys;
    // One kernel may not get two buffers over the same host memory.
    const region low = taken.size() == 1                   ? region(device_)
                       : taken[1].column == one.column     ? high
                       : overlap_on_host(given.keys, more) ? more.memory(device_)
                                                           : reach(more);
    launch("pack_numbers", high, described(one), low, described(taken.back()));
  }

  const context& device_;
  library_program kernels_;
  std::span<const converted_key> columns_;
  stretches all_;
  packing purpose_;
  region strayed_;
  packed_key result_;
};

packed_key word_layout::pack(const context& device, std::span<const converted_key> columns,
                             std::size_t size, packing purpose) const {
  const converted_key& only = columns.front();
  if (is_verbatim_ && !range_) {
    return {{only.keys}, 0, purpose == packing::searching ? only.unusable(device) : row_mask()};
  }
  if (is_verbatim_ && !only.nulls && !only.missed && purpose != packing::checking) {
    const number_span numbers(words_.front().fields.front().of.bounds, false);
    const std::uint32_t sign = only.keys.type.first == scalar::i32 ? 1U << 31 : 0;
    return {{only.keys}, static_cast<std::uint32_t>(numbers.least) ^ sign};
  }
  writer packer(device, columns, size, purpose);
  for (const word& own : words_) {
    packer.write(own);
  }
  return std::move(packer).result();
}

}  // namespace copse::detail
