// Words of a text.

#include <algorithm>
#include <string>
#include <vector>

#include "any_blocks.hpp"
#include "formats/word_reader.hpp"

void fuzz(std::string_view input) {
  const auto sorted_words = [](const std::string& path, std::size_t block_bytes) {
    tools::text_file file(path, tools::longest_word);
    tools::block_rules rules = tools::word_rules();
    rules.block_bytes = block_bytes;
    std::vector<std::string> words;
    for (const tools::word_lists& part : tools::parse_blocks(file, rules, tools::read_words)) {
      for (const tools::short_word& word : part.shorter) {
        words.emplace_back(tools::text_of(word));
      }
      for (std::size_t i = 0; i < part.longer.size(); ++i) {
        words.emplace_back(part.longer[i]);
      }
    }
    std::ranges::sort(words);
    return words;
  };
  for (const std::string& word : read_in_any_blocks(input, sorted_words)) {
    expect(!word.empty() && word.find_first_of(" \t\n\v\f\r") == std::string::npos,
           "a word has no white space");
  }
}
