#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "input/line_reader.hpp"
#include "parallel/block_flow.hpp"
#include "parallel/text_list.hpp"

namespace tools {

/// Blocks are cut between words, so this limits only a stretch without white space.
inline constexpr std::size_t longest_word = std::size_t{1} << 30U;

/// A word of up to 8 bytes, padded with spaces. Most words fit, and a dictionary finds a number
/// several times as fast as a string.
using short_word = std::uint64_t;

/// It refers to the word's own bytes.
std::string_view text_of(const short_word& word);

struct word_lists {
  buffer<short_word> shorter;
  text_list longer;
};

/// Rules that cut within lines too, since some corpora are one line.
block_rules word_rules();

/// The words in a block, split at ASCII white space.
word_lists read_words(line_reader& lines);

}  // namespace tools
