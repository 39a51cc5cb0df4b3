#pragma once

#include <chrono>
#include <optional>
#include <type_traits>

#include <copse/data_type.hpp>

namespace copse {

namespace detail {

struct measure {
  /// It holds every 64-bit integer exactly.
  long double count;
  std::optional<time_unit> unit{};
  /// As that of a decimal: 5 with the scale 2 is exactly 0.05.
  int scale = 0;
};

}  // namespace detail

/// How far apart two numbers or two times are, for columns whose type is known only at run time.
class distance {
 public:
  /// Between numbers.
  template <class Number>
  requires std::is_arithmetic_v<Number> distance(Number apart)
      : inner_{static_cast<long double>(apart)} {}
  /// Between times.
  distance(long double units, time_unit of) : inner_{units, of} {}
  template <class Count, class Period>
  distance(std::chrono::duration<Count, Period> apart)
      : distance(std::chrono::duration<long double, std::nano>(apart).count(),
                 time_unit::nanosecond) {}

 private:
  friend detail::internals;
  detail::measure inner_;
};

}  // namespace copse
