#include "formats/word_reader.hpp"

#include <algorithm>

namespace tools {

bool word_reader::next(text_list& words) {
  const auto separates = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  words.clear();
  while (!words.fills_batch() && (!rest_.empty() || lines_.next(rest_))) {
    const auto* const start = std::ranges::find_if_not(rest_, separates);
    const auto* const end = std::find_if(start, rest_.end(), separates);
    if (start != end) {
      words.push_back({start, end});
    }
    rest_ = {end, rest_.end()};
  }
  return !words.empty();
}

}  // namespace tools
