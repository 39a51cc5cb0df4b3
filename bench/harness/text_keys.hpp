#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <copse/strings.hpp>

#include "harness/scenario.hpp"

namespace bench {

/// A string for each number, which differs where the numbers do.
class text_keys {
 public:
  text_keys(distribution kind, std::span<const copse::row> numbers);

  [[nodiscard]] std::size_t size() const { return offsets_.size() - 1; }
  std::string_view operator[](std::size_t i) const {
    return {&characters_[offsets_[i]], offsets_[i + 1] - offsets_[i]};
  }
  [[nodiscard]] copse::strings on(const copse::context& device) const {
    return {device, characters_, offsets_};
  }

 private:
  std::string characters_;
  std::vector<std::uint64_t> offsets_;
};

}  // namespace bench
