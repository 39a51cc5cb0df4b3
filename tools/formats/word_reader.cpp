#include "formats/word_reader.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace tools {

namespace {

static_assert(std::endian::native == std::endian::little, "a word's first byte is its lowest");

constexpr short_word only_spaces = 0x2020'2020'2020'2020;

constexpr bool parts_words(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// 1 for each byte that parts words.
constexpr std::array<std::uint8_t, 256> white_space = [] {
  std::array<std::uint8_t, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    table[byte] = parts_words(static_cast<char>(byte)) ? 1 : 0;
  }
  return table;
}();

std::size_t last_white_space(std::string_view text) {
  const auto last = std::find_if(text.rbegin(), text.rend(), parts_words);
  return last == text.rend() ? 0 : static_cast<std::size_t>(text.rend() - last) - 1;
}

/// `readable` is the end of the memory that the word lies in.
void add_word(std::string_view word, const char* readable, word_lists& words) {
  if (word.size() > sizeof(short_word)) {
    words.longer.push_back(word);
    return;
  }
  short_word bytes = 0;
  if (readable - word.data() >= std::ptrdiff_t{sizeof bytes}) [[likely]] {
    std::memcpy(&bytes, word.data(), sizeof bytes);
  } else {
    std::memcpy(&bytes, word.data(), word.size());
  }
  const short_word own = ~short_word{0} >> 8 * (sizeof bytes - word.size());
  words.shorter.push_back((bytes & own) | (only_spaces & ~own));
}

/// Words are too short and uneven for a branch at each byte. So the white space in a stretch of the
/// line is first listed without any.
void add_words(std::string_view line, const char* readable, word_lists& words) {
  std::array<std::uint8_t, 256> gaps;
  std::size_t start = 0;
  const auto end_word = [&](std::size_t end) {
    if (end != start) {
      add_word({line.data() + start, end - start}, readable, words);
    }
    start = end + 1;
  };
  for (std::size_t first = 0; first < line.size(); first += gaps.size()) {
    const std::string_view stretch = line.substr(first, gaps.size());
    std::size_t count = 0;
    for (std::size_t i = 0; i < stretch.size(); ++i) {
      gaps[count] = static_cast<std::uint8_t>(i);
      count += white_space[static_cast<unsigned char>(stretch[i])];
    }
    for (std::size_t i = 0; i < count; ++i) {
      end_word(first + gaps[i]);
    }
  }
  end_word(line.size());
}

}  // namespace

std::string_view text_of(const short_word& word) {
  const std::string_view padded(reinterpret_cast<const char*>(&word), sizeof word);
  return padded.substr(0, padded.find(' '));
}

block_rules word_rules() {
  // Words are parsed so quickly that a block must be larger to pay for its calls of the device.
  return {.cut = last_white_space, .block_bytes = std::size_t{1} << 23U};
}

word_lists read_words(line_reader& lines) {
  const std::string_view block = lines.mark().rest;
  word_lists words;
  words.shorter.reserve(std::min(block.size() / 5, std::size_t{1} << 22U));
  for (std::string_view line; lines.next(line);) {
    add_words(line, block.data() + block.size(), words);
  }
  return words;
}

}  // namespace tools
