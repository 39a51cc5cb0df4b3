#pragma once

// Formats lines of output.

#include <charconv>
#include <concepts>
#include <cstddef>
#include <span>
#include <string_view>

#include <copse/key.hpp>

#include "parallel/block_flow.hpp"
#include "parallel/text_list.hpp"
#include "reporting/console.hpp"

namespace tools {

inline void append_part(buffer<char>& text, std::string_view part) { text.append(part); }
inline void append_part(buffer<char>& text, char part) { text.push_back(part); }
template <std::integral Number>
void append_part(buffer<char>& text, Number part) {
  constexpr std::size_t most_digits = 20;
  char* const first = text.extend(most_digits);
  text.resize(
      static_cast<std::size_t>(std::to_chars(first, first + most_digits, part).ptr - text.data()));
}

/// A line of texts, characters and integers.
template <class... Parts>
void append_line(buffer<char>& text, const Parts&... parts) {
  (append_part(text, parts), ...);
  text.push_back('\n');
}

/// Writes to stdout what `append(i, text)` adds for each `i` below `count`.
template <class Append>
void write_lines(std::size_t count, Append append) {
  buffer<char> text;
  for (std::size_t i = 0; i < count; ++i) {
    append(i, text);
    if (text.size() >= std::size_t{1} << 20U || i + 1 == count) {
      write_output({text.data(), text.size()});
      text.clear();
    }
  }
}

/// A line for each of `right_rows`: `left_text(i)`, and then that row of `right`, or `missing` for
/// `npos`.
template <class LeftText>
void append_pairs(block_output& output, LeftText left_text, const text_list& right,
                  std::span<const copse::row> right_rows, std::string_view missing = {}) {
  // Right rows lie anywhere in memory, so their offsets and then their texts are fetched ahead.
  constexpr std::size_t lead = 12;
  const auto row_at = [&](std::size_t i) {
    return i < right_rows.size() && right_rows[i] != copse::npos ? right_rows[i] : 0;
  };
  for (std::size_t i = 0; i < right_rows.size(); ++i) {
    __builtin_prefetch(&right.offsets[row_at(i + 2 * lead)]);
    __builtin_prefetch(right.characters.data() + right.offsets[row_at(i + lead)]);
    append_line(output.text, left_text(i),
                right_rows[i] == copse::npos ? missing : right[right_rows[i]]);
    output.limit_memory();
  }
}

}  // namespace tools
