#include "algorithms/overflow_check.hpp"

#include <fmt/core.h>

#include <copse/error.hpp>

namespace copse::detail {

void overflow_check::throw_if_raised() const {
  if (flag_.element<std::uint32_t>() == 0) {
    return;
  }
  const char* cure = type_.id() == type_id::duration  ? "a coarser unit"
                     : type_.id() == type_id::decimal ? "a smaller scale or to floats"
                                                      : "floats or decimals";
  throw overflow_error(
      fmt::format("a sum overflows {}; convert the values to {} first", type_.name(), cure));
}

}  // namespace copse::detail
