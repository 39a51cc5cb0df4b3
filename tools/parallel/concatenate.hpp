#pragma once

// Puts together what the blocks of a file gave, on all cores. `pick` is a member or a function that
// gives one field of a part, and that field is emptied.

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

#include "parallel/text_list.hpp"
#include "parallel/threads.hpp"

namespace tools {

template <class Part, class Pick>
using picked = std::remove_reference_t<std::invoke_result_t<Pick, Part&>>;

/// Where each part's field starts in the whole, and where the last one ends.
template <class Part, class Pick>
std::vector<std::size_t> starts_of(std::vector<Part>& parts, Pick pick) {
  std::vector<std::size_t> starts{0};
  for (Part& part : parts) {
    starts.push_back(starts.back() + std::invoke(pick, part).size());
  }
  return starts;
}

/// For a field that puts itself together.
template <class Part, class Field>
std::vector<Field*> addresses_of(std::vector<Part>& parts, Field Part::*field) {
  std::vector<Field*> addresses;
  addresses.reserve(parts.size());
  for (Part& part : parts) {
    addresses.push_back(&(part.*field));
  }
  return addresses;
}

/// For a field that is a `buffer`.
template <class Part, class Pick>
picked<Part, Pick> concatenate(std::vector<Part>& parts, Pick pick) {
  const std::vector<std::size_t> starts = starts_of(parts, pick);
  picked<Part, Pick> whole(starts.back());
  side_by_side(parts.size(), [&](std::size_t i) {
    const picked<Part, Pick> part = std::move(std::invoke(pick, parts[i]));
    std::copy(part.begin(), part.end(), whole.data() + starts[i]);
  });
  return whole;
}

/// For a field that is a `text_list`.
template <class Part, class Pick>
text_list concatenate_texts(std::vector<Part>& parts, Pick pick) {
  const auto characters = [&](Part & part) -> auto& { return std::invoke(pick, part).characters; };
  const std::vector<std::size_t> first_texts = starts_of(parts, pick);
  const std::vector<std::size_t> first_characters = starts_of(parts, characters);
  text_list whole;
  whole.characters = concatenate(parts, characters);
  whole.offsets.resize(first_texts.back() + 1);
  side_by_side(parts.size(), [&](std::size_t i) {
    const auto offsets = std::move(std::invoke(pick, parts[i]).offsets);
    std::transform(offsets.begin() + 1, offsets.end(), whole.offsets.data() + first_texts[i] + 1,
                   [&](std::uint64_t offset) { return first_characters[i] + offset; });
  });
  return whole;
}

}  // namespace tools
