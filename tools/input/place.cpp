#include "input/place.hpp"

#include <fmt/core.h>
#include <copse/error.hpp>

namespace tools {

void place::fail(std::string_view cause) const {
  throw copse::file_error(fmt::format("{}:{}: {}", file, line, cause));
}

void place::reject(std::string_view text, std::string_view cause) const {
  fail(fmt::format("{} {}", excerpt(text), cause));
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 80;
  return fmt::format("{:?}{}", text.substr(0, longest), text.size() > longest ? "..." : "");
}

}  // namespace tools
