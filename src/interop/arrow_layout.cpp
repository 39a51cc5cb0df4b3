#include "interop/arrow_layout.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/host_bits.hpp"
#include "column/moves.hpp"
#include "memory/copy_crew.hpp"
#include "memory/result_pages.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

// A multiple of 8, so that no two threads write one byte of bits.
constexpr std::size_t rows_per_conversion = std::size_t{1} << 15;

/// The type in which Arrow has the same values.
data_type arrow_type(const data_type& type) {
  const bool of_pairs = type.id() == type_id::tagged && stored(type) != key_type{scalar::i64};
  if (of_pairs || type.unit() == time_unit::month || type.unit() > time_unit::nanosecond) {
    throw type_error(fmt::format("Arrow has no type for {}; {}", type.name(),
                                 of_pairs ? "give each part as a column of its own"
                                          : "convert it to a unit from weeks to nanoseconds"));
  }
  if (type.unit() >= time_unit::second || type.id() == type_id::date) {
    return type;
  }
  return type.id() == type_id::duration ? data_type::duration(time_unit::second)
                                        : data_type::instant(time_unit::second, type.zone());
}

/// Rewrites the elements of a column from the form in which the device stores them.
class arrow_converter {
 public:
  explicit arrow_converter(const column& values)
      : given_(state_of(values)), type_(arrow_type(given_.type)), parts_(host_parts(values)) {}

  [[nodiscard]] column converted() const {
    switch (type_.id()) {
      case type_id::boolean:
        return bits();
      case type_id::decimal:
        return decimals();
      case type_id::fixed_bytes:
        return fixed();
      case type_id::category:
        return codes();
      case type_id::date:
      case type_id::time_of_day:
        return type_.unit() <
                       (type_.id() == type_id::date ? time_unit::second : time_unit::microsecond)
                   ? times<std::int32_t>()
                   : unchanged();
      default:
        return type_ == given_.type ? unchanged() : times<std::int64_t>();
    }
  }

 private:
  template <class T>
  [[nodiscard]] const T* elements() const {
    return static_cast<const T*>(parts_.values.host);
  }
  [[nodiscard]] const std::uint8_t* nulls() const {
    return parts_.nulls ? static_cast<const std::uint8_t*>(parts_.nulls->host) : nullptr;
  }

  [[nodiscard]] column unchanged() const {
    return make_column(given_.device, type_, parts_, given_.categories);
  }

  /// Of new memory, of which `write(first, count, memory)` fills some rows.
  template <class Write>
  [[nodiscard]] column written(host_layout layout, std::size_t bytes, Write write) const {
    const std::shared_ptr<std::byte> memory = result_memory(given_.device, bytes);
    share_out(given_.device, given_.size, rows_per_conversion, std::max(bytes, given_.size),
              [&](std::size_t first, std::size_t count) { write(first, count, memory.get()); });
    layout.null_bytes = true;
    return make_host_column(
        given_.device, type_, layout,
        {{.size = given_.size,
          .elements = memory.get(),
          .stride = static_cast<std::ptrdiff_t>(layout.width),
          .nulls = nulls(),
          .category_count = given_.categories ? given_.categories->size() : 0,
          .owner = std::make_shared<std::pair<std::shared_ptr<std::byte>, row_mask>>(
              memory, parts_.nulls)}},
        given_.categories);
  }

  /// Of `convert(element)`, which sees a zero for each null.
  template <class From, class Convert>
  [[nodiscard]] column mapped(element_form form, Convert convert) const {
    using target = decltype(convert(From{}));
    return written({form, key_type_of<target>(), sizeof(target)}, given_.size * sizeof(target),
                   [convert, given = elements<From>(), flags = nulls()](
                       std::size_t first, std::size_t count, std::byte* out) {
                     for (std::size_t i = first; i < first + count; ++i) {
                       reinterpret_cast<target*>(out)[i] =
                           convert(flags != nullptr && flags[i] != 0 ? From{} : given[i]);
                     }
                   });
  }

  [[nodiscard]] column bits() const {
    return written({element_form::bits}, divide_up(given_.size, 8),
                   [&](std::size_t first, std::size_t count, std::byte* out) {
                     std::array<std::uint8_t, rows_per_conversion> flags;
                     // The byte of a null may be any.
                     std::transform(elements<std::uint8_t>() + first,
                                    elements<std::uint8_t>() + first + count, flags.data(),
                                    [](std::uint8_t flag) { return flag != 0; });
                     pack_bits(flags.data(), count, false, out + first / 8);
                   });
  }

  [[nodiscard]] column decimals() const {
    using halves = std::array<std::int64_t, 2>;
    return stored(type_) == wide_type
               ? mapped<halves>(element_form::long_integers,
                                [](halves both) {
                                  return halves{both[1], both[0]};
                                })
               : mapped<std::int64_t>(element_form::long_integers, [](std::int64_t low) {
                   return halves{low, low >> 63};
                 });
  }

  /// Some readers look up the codes of nulls too.
  [[nodiscard]] column codes() const {
    return given_.categories.value().size() > INT32_MAX
               ? mapped<row>(element_form::numbers, [](row code) { return code; })
               : mapped<row>(element_form::numbers,
                             [](row code) { return static_cast<std::int32_t>(code); });
  }

  template <class Time>
  [[nodiscard]] column times() const {
    const auto factor =
        static_cast<std::int64_t>(tick_of(given_.type.unit()) / tick_of(type_.unit()));
    return mapped<std::int64_t>(element_form::numbers, [this, factor](std::int64_t time) {
      Time result = 0;
      if (__builtin_mul_overflow(time, factor, &result)) {
        throw overflow_error(
            fmt::format("{} of {} does not fit Arrow's {} of {} bits; leave it out", time,
                        given_.type.name(), type_.name(), 8 * sizeof(Time)));
      }
      return result;
    });
  }

  /// A null may have any length.
  [[nodiscard]] column fixed() const {
    const std::size_t width = type_.width();
    const auto* const offsets = elements<std::uint64_t>();
    const auto* const characters = static_cast<const std::byte*>(parts_.values.characters.host);
    return written({element_form::fixed, {}, width}, given_.size * width,
                   [=](std::size_t first, std::size_t count, std::byte* out) {
                     for (std::size_t i = first; i < first + count; ++i) {
                       if (offsets[i + 1] - offsets[i] == width) {
                         std::copy_n(characters + offsets[i], width, out + i * width);
                       } else {
                         std::fill_n(out + i * width, width, std::byte{});
                       }
                     }
                   });
  }

  const column_state& given_;
  data_type type_;
  column_parts parts_;
};

}  // namespace

column with_arrow_elements(const column& values) {
  return values.type().id() == type_id::null
             ? only_nulls(values.context(), values.type(), values.size())
             : arrow_converter(values).converted();
}

}  // namespace copse::detail
