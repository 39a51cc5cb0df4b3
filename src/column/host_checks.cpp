// What kernels and the host's own loops rely on in a host column.

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/host_data.hpp"
#include "column/host_numbers.hpp"
#include "memory/copy_crew.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t rows_per_check = std::size_t{1} << 15;
constexpr std::uint32_t last_code_point = 0x10FFFF;

/// The rows of one chunk that a thread checks.
struct checked_run {
  const host_data& data;
  const host_chunk& chunk;
  std::size_t from;
  std::size_t count;
  /// The first one's place in the column.
  std::size_t position;

  /// A first pass without branches finds out whether any row needs a second look.
  template <class Test>
  void require(Test is_sound, bool also_of_nulls, std::string_view fault) const {
    unsigned faults = 0;
    for (std::size_t i = from; i < from + count; ++i) {
      faults |= is_sound(i) ? 0U : 1U;
    }
    for (std::size_t i = from; faults != 0 && i < from + count; ++i) {
      if (!is_sound(i) && (also_of_nulls || !data.is_marked_null(chunk, i))) {
        throw usage_error(fmt::format("the column of {} is malformed: row {} has {}",
                                      data.type().name(), position + i - from, fault));
      }
    }
  }

  template <class Offset>
  void check_offsets() const {
    const std::byte* const offsets = chunk.elements;
    const auto limit = static_cast<Offset>(
        std::min<std::uint64_t>(chunk.characters[0].size(), std::numeric_limits<Offset>::max()));
    require(
        [=](std::size_t i) {
          const auto start = load_unaligned<Offset>(offsets + i * sizeof(Offset));
          const auto end = load_unaligned<Offset>(offsets + (i + 1) * sizeof(Offset));
          return ((start >= 0) & (start <= end) & (end <= limit)) != 0;
        },
        true, "offsets that are negative, decrease or pass the end of the bytes");
  }

  void check_views() const {
    require(
        [&](std::size_t i) {
          const auto view = load_unaligned<string_view_16>(chunk.element(i));
          return view.length <= string_view_16::most_inline ||
                 (view.buffer < chunk.characters.size() &&
                  std::uint64_t{view.offset} + view.length <= chunk.characters[view.buffer].size());
        },
        false, "a view that leaves its buffer");
  }

  void check_code_points() const {
    require(
        [&](std::size_t i) {
          std::uint32_t largest = 0;
          for (std::size_t at = 0; at < data.layout().width; at += sizeof(largest)) {
            largest = std::max(largest, load_unaligned<std::uint32_t>(chunk.element(i) + at));
          }
          return largest <= last_code_point;
        },
        false, "a character that Unicode lacks");
  }

  template <class Code>
  void check_codes() const {
    const bool negative_is_null = data.layout().sentinels;
    require(
        [&](std::size_t i) {
          const auto code = +load_unaligned<Code>(chunk.element(i));
          return std::cmp_less(code, 0) ? negative_is_null
                                        : std::cmp_less(code, chunk.category_count);
        },
        false, "a code that is none of its categories'");
  }

  void check_decimals() const {
    const host_layout& layout = data.layout();
    const uint128 largest = power_of_ten(data.type().precision()) - 1;
    require(
        [&](std::size_t i) {
          const std::byte* const at = chunk.element(i);
          uint128 value = 0;
          if (layout.form == element_form::long_integers) {
            value = load_unaligned<uint128>(at);
          } else if (layout.width == sizeof(std::int32_t)) {
            value = static_cast<uint128>(load_unaligned<std::int32_t>(at));
          } else {
            value = static_cast<uint128>(load_unaligned<std::int64_t>(at));
          }
          // The upper half of 32 bytes only repeats the sign.
          return value + largest <= 2 * largest &&
                 (layout.width <= sizeof(value) ||
                  load_unaligned<uint128>(at + sizeof(value)) == 0 - (value >> 127));
        },
        false, "more digits than its precision");
  }

  void check() const {
    const host_layout& layout = data.layout();
    if (layout.form == element_form::offsets) {
      layout.width == sizeof(std::int32_t) ? check_offsets<std::int32_t>()
                                           : check_offsets<std::int64_t>();
    } else if (layout.form == element_form::views) {
      check_views();
    } else if (layout.form == element_form::padded_utf32) {
      check_code_points();
    } else if (data.type().id() == type_id::category) {
      with_integer(layout.type.first, [&]<class Code>(Code) { check_codes<Code>(); });
    } else if (data.type().id() == type_id::decimal) {
      check_decimals();
    }
  }
};

}  // namespace

void host_data::check_rows(std::size_t first, std::size_t count) const {
  for_each_run(first, count,
               [&](const host_chunk& chunk, std::size_t from, std::size_t run, std::size_t done) {
                 checked_run{*this, chunk, from, run, first + done}.check();
               });
}

void host_data::check(const context& device) const {
  const std::lock_guard lock(checking_);
  if (checked_) {
    return;
  }
  // Pairs are decimals from the device. Strings are checked as they are measured.
  const bool has_ranges = type_.id() == type_id::category || type_.id() == type_id::decimal;
  if (has_ranges && layout_.form != element_form::absent && layout_.type != wide_type) {
    share_out(device, size(), rows_per_check, size() * layout_.width,
              [&](std::size_t first, std::size_t count) { check_rows(first, count); });
  }
  if (is_text(stored(type_))) {
    measure_strings(device);
  }
  checked_ = true;
}

}  // namespace copse::detail
