#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <copse/key.hpp>

#include "formats/spelled_date.hpp"
#include "input/place.hpp"

namespace tools {

/// The whole part of a time and its fraction, kept apart so that no digit of a 64-bit integer is
/// lost. For ISO 8601, in seconds since 1970 or since midnight.
using instant = copse::pair<std::int64_t, double>;

/// Reads times that are to be compared with each other, and so must all be of one kind: numbers,
/// dates and times without a zone, dates and times with one, or times of day.
class time_parser {
 public:
  explicit time_parser(date_order order = date_order::unknown) : order_(order) {}

  /// Throws `copse::file_error` if `text` is no time, or is of another kind than the first. After
  /// the first, many threads may call it at once.
  instant operator()(std::string_view text, const place& where);
  [[nodiscard]] bool has_kind() const { return !kind_.empty(); }
  /// Whether the times so far are numbers, whose unit is unknown.
  [[nodiscard]] bool has_numbers() const;

 private:
  date_order order_;
  std::string_view kind_;
  std::string first_place_;
};

}  // namespace tools
