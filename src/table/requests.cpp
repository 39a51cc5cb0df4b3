#include "table/requests.hpp"

#include <array>
#include <cmath>
#include <string_view>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/column_state.hpp"

namespace copse::detail {
namespace {

std::string_view name_of(statistic wanted) {
  constexpr std::array names{"sum",
                             "minimum",
                             "maximum",
                             "mean",
                             "count",
                             "variance",
                             "standard deviation",
                             "median",
                             "quantile",
                             "number of distinct values",
                             "first",
                             "last",
                             "correlation"};
  return names.at(static_cast<std::size_t>(wanted));
}

void check_arguments(const request& asked) {
  using enum statistic;
  const statistic wanted = asked.wanted;
  const bool takes_ddof = wanted == var || wanted == std;
  const double number = asked.number.value_or(1);
  if (!asked.values && wanted != count) {
    throw usage_error(fmt::format("a {} needs a column", name_of(wanted)));
  }
  if (asked.other.has_value() != (wanted == corr)) {
    throw usage_error(
        fmt::format("a {} takes {} second column", name_of(wanted), wanted == corr ? "a" : "no"));
  }
  if (wanted == quantile && !(asked.number && number >= 0 && number <= 1)) {
    throw usage_error(fmt::format("a quantile needs a q from 0 to 1{}",
                                  asked.number ? fmt::format(", but got {}", number) : ""));
  }
  if (takes_ddof && !(number >= 0 && number <= UINT32_MAX && number == std::floor(number))) {
    throw usage_error(fmt::format("ddof is {}, but must be a number of rows, such as 1", number));
  }
  if (asked.number && wanted != quantile && !takes_ddof) {
    throw usage_error(fmt::format("a {} takes no argument", name_of(wanted)));
  }
}

/// That of a result which may lie between two values.
data_type fractional_type(const column& values, statistic wanted, bool takes_times) {
  const data_type& type = values.type().values();
  if (takes_times && is_time(type) && type.id() != type_id::date) {
    return type;
  }
  if (family_of(type) != type_family::number && family_of(type) != type_family::null) {
    throw type_error(fmt::format("there is no {} of {}", name_of(wanted), type.name()));
  }
  return type.id() == type_id::float32 ? type_id::float32 : type_id::float64;
}

}  // namespace

std::string request_label(const std::string& name, const std::optional<std::string>& other) {
  return other ? fmt::format("columns '{}' and '{}'", name, *other)
               : fmt::format("column '{}'", name);
}

data_type result_type(const request& asked) {
  using enum statistic;
  check_arguments(asked);
  if (!asked.values || asked.wanted == count || asked.wanted == nunique) {
    return type_id::int64;
  }
  const column& values = *asked.values;
  switch (asked.wanted) {
    case sum:
      return sum_type(values.type());
    case mean:
    case median:
    case quantile:
      return fractional_type(values, asked.wanted, true);
    case var:
    case std:
      return fractional_type(values, asked.wanted, false);
    case corr:
      fractional_type(values, corr, false);
      fractional_type(asked.other.value(), corr, false);
      return type_id::float64;
    default:
      return values.type();
  }
}

void check_values(const context& device, const column& values, std::size_t rows) {
  if (values.size() != rows) {
    throw usage_error(fmt::format("{} rows came with {} values; give one value for each row", rows,
                                  values.size()));
  }
  check_columns(device, {&values, 1});
}

request with_typed_values(request asked) {
  for (std::optional<column>* one : {&asked.values, &asked.other}) {
    if (*one && family_of((*one)->type()) == type_family::null) {
      *one = only_nulls((*one)->context(), type_id::float64, (*one)->size());
    }
  }
  return asked;
}

}  // namespace copse::detail
