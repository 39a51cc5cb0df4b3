#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <copse/detail/internals.hpp>
#include <copse/detail/type_name.hpp>
#include <copse/key.hpp>

namespace copse {

/// A signed integer of 128 bits, as its high and its low half. Long decimals are made of these.
using wide_integer = pair<std::int64_t, std::uint64_t>;

enum class type_id : std::uint8_t {
  /// Of a column that has only nulls. It compares with every type.
  null,
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float32,
  float64,
  decimal,
  /// Counted from the start of 1970, in UTC if it has a zone.
  instant,
  date,
  duration,
  /// Counted from midnight.
  time_of_day,
  /// UTF-8.
  string,
  bytes,
  fixed_bytes,
  /// Bytes whose zeros at the end do not count, nor those of any bytes that they are compared with.
  padded_bytes,
  /// Strings from a file that does not say whether they are UTF-8. They compare with either kind.
  text,
  category,
  /// 64-bit integers that compare only with those of the same tag.
  tagged,
};

/// Months are only for durations, and compare only with months.
enum class time_unit : std::uint8_t {
  month,
  week,
  day,
  hour,
  minute,
  second,
  millisecond,
  microsecond,
  nanosecond,
  picosecond,
  femtosecond,
  attosecond,
};

/// What the elements of a `column` mean. Making one that cannot be is a `type_error`.
class data_type {
 public:
  /// One that has no parameters.
  data_type(type_id plain = type_id::null);

  /// Of `bool`, an integer, `float` or `double`.
  template <class T>
  requires std::is_arithmetic_v<T>
  [[nodiscard]] static data_type of() {
    return std::same_as<T, bool> ? data_type(type_id::boolean)
                                 : data_type(detail::key_type_of<T>());
  }
  /// Of 1 to 38 digits, of which `scale`, from 0 to 38, follow the point.
  [[nodiscard]] static data_type decimal(int precision, int scale);
  /// Without a zone, one in days is a date.
  [[nodiscard]] static data_type instant(time_unit unit, std::string zone = {});
  /// In days or milliseconds.
  [[nodiscard]] static data_type date(time_unit unit = time_unit::day);
  [[nodiscard]] static data_type duration(time_unit unit);
  /// From seconds to nanoseconds.
  [[nodiscard]] static data_type time_of_day(time_unit unit);
  [[nodiscard]] static data_type fixed_bytes(std::size_t width);
  /// Codes into a column of `values`. Ordered ones go by the order of that column.
  [[nodiscard]] static data_type category(const data_type& values, bool ordered = false);
  [[nodiscard]] static data_type tagged(std::string tag);

  [[nodiscard]] type_id id() const noexcept { return id_; }
  /// Each of these means something only for the types that are made with it.
  [[nodiscard]] int precision() const noexcept { return precision_; }
  [[nodiscard]] int scale() const noexcept { return scale_; }
  [[nodiscard]] time_unit unit() const noexcept { return unit_; }
  [[nodiscard]] const std::string& zone() const noexcept { return zone_; }
  [[nodiscard]] std::size_t width() const noexcept { return width_; }
  [[nodiscard]] bool ordered() const noexcept { return ordered_; }
  /// That of the categories; for any other type, itself.
  [[nodiscard]] const data_type& values() const noexcept { return values_ ? *values_ : *this; }

  /// Such as "int64", "decimal(15, 2)" or "datetime64[ns, Europe/Oslo]".
  [[nodiscard]] std::string name() const;
  /// The type with that name.
  [[nodiscard]] static std::optional<data_type> named(std::string_view name);

  friend bool operator==(const data_type& one, const data_type& other) {
    return one.id_ == other.id_ && one.unit_ == other.unit_ && one.precision_ == other.precision_ &&
           one.scale_ == other.scale_ && one.width_ == other.width_ && one.zone_ == other.zone_ &&
           one.tag_ == other.tag_ && one.ordered_ == other.ordered_ &&
           (!one.values_ || *one.values_ == *other.values_);
  }

 private:
  friend detail::internals;
  /// That of a typed column. Pairs are tagged with their name.
  explicit data_type(detail::key_type elements);
  data_type(type_id id, detail::key_type elements) : id_(id), inner_(elements) {}

  type_id id_;
  /// The elements on the device.
  detail::key_type inner_;
  time_unit unit_ = time_unit::second;
  bool ordered_ = false;
  int precision_ = 0;
  int scale_ = 0;
  std::size_t width_ = 0;
  std::string zone_;
  std::string tag_;
  std::shared_ptr<const data_type> values_;
};

}  // namespace copse
