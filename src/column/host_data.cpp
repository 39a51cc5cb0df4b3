// The numbers and the nulls of a host column.

#include "column/host_data.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include "column/host_numbers.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

using two_halves = std::array<std::uint64_t, 2>;

/// Calls `use(i, element)`. A constant stride lets the compiler use vectors.
template <class From, class Use>
void for_each_element(const host_chunk& chunk, std::size_t from, std::size_t count, Use use) {
  const std::byte* const first = chunk.element(from);
  const auto run = [=](auto stride) {
    for (std::size_t i = 0; i < count; ++i) {
      use(i, load_unaligned<From>(first + static_cast<std::ptrdiff_t>(i) * stride));
    }
  };
  if (chunk.stride == sizeof(From)) {
    run(std::integral_constant<std::ptrdiff_t, sizeof(From)>());
  } else {
    run(chunk.stride);
  }
}

template <class From, class Convert>
void convert_elements(const host_chunk& chunk, std::size_t from, std::size_t count, std::byte* out,
                      Convert convert) {
  for_each_element<From>(chunk, from, count, [=](std::size_t i, From element) {
    const auto converted = convert(element);
    std::memcpy(out + i * sizeof(converted), &converted, sizeof(converted));
  });
}

float float_of_half(std::uint16_t half) {
  const std::uint32_t magnitude = (half & 0x7FFFU) << 13;
  const float value = (half & 0x7C00) == 0x7C00 ? std::bit_cast<float>(magnitude | 0x7F800000U)
                      : (half & 0x7C00) == 0    ? static_cast<float>(half & 0x3FF) * 0x1p-24F
                                                : std::bit_cast<float>(magnitude + (112U << 23));
  return (half & 0x8000) != 0 ? -value : value;
}

/// A byte of 0 or 1 for each bit, or for its opposite.
void spread_bits(const std::uint8_t* bits, std::size_t first, std::size_t count, bool opposite,
                 std::uint8_t* out) {
  const std::uint8_t flip = opposite ? 0xFF : 0;
  for (std::size_t i = 0; i < count;) {
    const std::uint64_t byte = bits[(first + i) / 8] ^ flip;
    if ((first + i) % 8 == 0 && i + 8 <= count) {
      const std::uint64_t own = byte * 0x0101010101010101U & 0x8040201008040201U;
      const std::uint64_t ones = (own + 0x7F7F7F7F7F7F7F7FU) >> 7 & 0x0101010101010101U;
      std::memcpy(out + i, &ones, sizeof(ones));
      i += 8;
    } else {
      out[i] = byte >> (first + i) % 8 & 1;
      ++i;
    }
  }
}

void read_numbers(key_type given, key_type wanted, const host_chunk& chunk, std::size_t from,
                  std::size_t count, std::byte* out) {
  const std::size_t width = bytes_of(wanted);
  if (given == wanted && chunk.first_category == 0) {
    if (std::cmp_equal(chunk.stride, width)) {
      std::memcpy(out, chunk.element(from), count * width);
    } else if (width == sizeof(two_halves)) {
      convert_elements<two_halves>(chunk, from, count, out, std::identity());
    } else {
      const std::array same_width{scalar::u8, scalar::u16, scalar::u32, scalar::u64};
      with_integer(same_width.at(std::bit_width(width) - 1U), [&]<class Word>(Word) {
        convert_elements<Word>(chunk, from, count, out, std::identity());
      });
    }
    return;
  }
  with_integer(given.first, [&]<class From>(From) {
    if (wanted == row_type) {
      convert_elements<From>(chunk, from, count, out, [first = chunk.first_category](From code) {
        return static_cast<row>(first + static_cast<row>(code));
      });
    } else {
      convert_elements<From>(chunk, from, count, out,
                             [](From number) { return static_cast<std::int64_t>(number); });
    }
  });
}

template <class From, class Test>
void flag_more(const host_chunk& chunk, std::size_t from, std::size_t count, std::uint8_t* out,
               Test is_null) {
  for_each_element<From>(chunk, from, count, [=](std::size_t i, From one) {
    out[i] |= static_cast<std::uint8_t>(is_null(one));
  });
}

void flag_sentinels(const host_layout& layout, bool of_codes, const host_chunk& chunk,
                    std::size_t from, std::size_t count, std::uint8_t* out) {
  const auto is_nan = [](auto number) { return std::isnan(number); };
  if (layout.form == element_form::halves) {
    flag_more<std::uint16_t>(chunk, from, count, out,
                             [](std::uint16_t half) { return (half & 0x7FFF) > 0x7C00; });
  } else if (layout.type.first == scalar::f32) {
    flag_more<float>(chunk, from, count, out, is_nan);
  } else if (layout.type.first == scalar::f64) {
    flag_more<double>(chunk, from, count, out, is_nan);
  } else if (of_codes) {
    with_integer(layout.type.first, [&]<class Code>(Code) {
      flag_more<Code>(chunk, from, count, out, [](Code code) { return std::cmp_less(+code, 0); });
    });
  } else {
    flag_more<std::int64_t>(chunk, from, count, out, [](std::int64_t time) {
      return time == std::numeric_limits<std::int64_t>::min();
    });
  }
}

}  // namespace

host_data::host_data(data_type type, host_layout layout, std::vector<host_chunk> chunks,
                     std::vector<std::uint8_t> null_categories)
    : type_(std::move(type)),
      layout_(layout),
      chunks_(std::move(chunks)),
      null_categories_(std::move(null_categories)),
      allows_nulls_(layout.form == element_form::absent || layout.sentinels ||
                    !null_categories_.empty()) {
  std::erase_if(chunks_, [](const host_chunk& chunk) { return chunk.size == 0; });
  for (const host_chunk& chunk : chunks_) {
    starts_.push_back(starts_.back() + chunk.size);
    allows_nulls_ = allows_nulls_ || chunk.nulls != nullptr;
  }
}

std::size_t host_data::chunk_of(std::size_t position) const {
  return static_cast<std::size_t>(std::ranges::upper_bound(starts_, position) - starts_.begin()) -
         1;
}

const std::byte* host_data::plain_elements(std::size_t first, std::size_t count) const {
  const std::size_t at = chunk_of(first);
  if (layout_.form != element_form::numbers || layout_.type != stored(type_) ||
      at == chunks_.size() || first + count > starts_[at + 1]) {
    return nullptr;
  }
  const host_chunk& chunk = chunks_[at];
  const std::byte* elements = chunk.element(first - starts_[at]);
  const bool aligned =
      reinterpret_cast<std::uintptr_t>(elements) % std::min(layout_.width, sizeof(std::uint64_t)) ==
      0;
  return aligned && chunk.first_category == 0 &&
                 (count <= 1 || std::cmp_equal(chunk.stride, layout_.width))
             ? elements
             : nullptr;
}

void host_data::read_elements(std::size_t first, std::size_t count, std::byte* out) const noexcept {
  const key_type wanted = stored(type_);
  for_each_run(
      first, count,
      [&](const host_chunk& chunk, std::size_t from, std::size_t run, std::size_t done) {
        std::byte* const next = out + done * bytes_of(wanted);
        const auto convert = [&]<class From>(From, auto function) {
          convert_elements<From>(chunk, from, run, next, function);
        };
        if (layout_.form == element_form::numbers) {
          read_numbers(layout_.type, wanted, chunk, from, run, next);
        } else if (layout_.form == element_form::flags) {
          convert(std::uint8_t{}, [](std::uint8_t flag) { return flag != 0; });
        } else if (layout_.form == element_form::bits) {
          spread_bits(reinterpret_cast<const std::uint8_t*>(chunk.elements), chunk.first_bit + from,
                      run, false, reinterpret_cast<std::uint8_t*>(next));
        } else if (layout_.form == element_form::halves) {
          convert(std::uint16_t{}, float_of_half);
        } else if (layout_.form == element_form::absent) {
          std::fill_n(next, run * bytes_of(wanted), std::byte{});
        } else if (wanted == wide_type) {
          convert(two_halves{}, [](two_halves both) { return two_halves{both[1], both[0]}; });
        } else {
          convert(std::int64_t{}, std::identity());
        }
      });
}

void host_data::read_nulls(std::size_t first, std::size_t count, std::uint8_t* out) const noexcept {
  for_each_run(first, count,
               [&](const host_chunk& chunk, std::size_t from, std::size_t run, std::size_t done) {
                 std::uint8_t* const next = out + done;
                 if (chunk.nulls == nullptr) {
                   std::fill_n(next, run, layout_.form == element_form::absent ? 1 : 0);
                 } else if (layout_.null_bytes) {
                   const std::uint8_t* const marks = chunk.nulls + chunk.first_bit + from;
                   std::transform(marks, marks + run, next,
                                  [](std::uint8_t mark) { return mark != 0; });
                 } else {
                   spread_bits(chunk.nulls, chunk.first_bit + from, run, true, next);
                 }
                 if (layout_.sentinels) {
                   flag_sentinels(layout_, type_.id() == type_id::category, chunk, from, run, next);
                 }
                 if (!null_categories_.empty()) {
                   with_integer(layout_.type.first, [&]<class Code>(Code) {
                     flag_more<Code>(chunk, from, run, next, [&](Code code) {
                       const row category = chunk.first_category + static_cast<row>(code);
                       return category < null_categories_.size() && null_categories_[category] != 0;
                     });
                   });
                 }
               });
}

}  // namespace copse::detail
