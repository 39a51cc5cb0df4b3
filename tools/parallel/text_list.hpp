#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "parallel/buffer.hpp"

namespace tools {

/// Many texts end to end, as in Arrow. Text `i` runs from `offsets[i]` up to `offsets[i + 1]`.
struct text_list {
  text_list() { offsets.push_back(0); }

  void push_back(std::string_view text) {
    characters.append(text);
    end_text();
  }
  /// Makes a text of the characters that were added since the last one.
  void end_text() { offsets.push_back(characters.size()); }

  std::string_view operator[](std::size_t i) const {
    return {characters.data() + offsets[i], offsets[i + 1] - offsets[i]};
  }
  [[nodiscard]] std::size_t size() const { return offsets.size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }

  buffer<char> characters;
  buffer<std::uint64_t> offsets;
};

}  // namespace tools
