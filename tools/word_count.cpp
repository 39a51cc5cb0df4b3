// Counts the words of a text. Dictionaries number them, their counts stay on the device from batch
// to batch, and two sorts put them in order.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/gather.hpp>
#include <copse/sort.hpp>

#include "cli/command_line.hpp"
#include "device/key_counter.hpp"
#include "device/shared_device.hpp"
#include "formats/word_reader.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/output_lines.hpp"
#include "reporting/phase_clock.hpp"

namespace {

struct ranking {
  std::vector<std::string> words;
  std::vector<std::uint64_t> counts;
};

class word_counter {
 public:
  explicit word_counter(const copse::context& device)
      : device_(device), shorter_(device), longer_(device) {}

  void add(const tools::word_lists& words) {
    shorter_.add(copse::array<tools::short_word>(device_, words.shorter));
    longer_.add(copse::strings(device_, words.longer.characters, words.longer.offsets));
  }

  /// Also gives the number of distinct words.
  std::pair<ranking, std::size_t> commonest(std::size_t top) {
    const copse::strings words = distinct_words();
    copse::array<std::uint64_t> counts = longer_.counts().clone();
    counts.append(shorter_.counts());
    // Both sorts are stable, so the first settles the ties of the second.
    const copse::array<copse::row> by_word = copse::argsort(device_, words);
    const copse::array<copse::row> by_count =
        copse::argsort(device_, copse::gather(counts, by_word, 0), copse::order::descending);
    const copse::array<copse::row> codes =
        copse::gather(by_word, by_count.slice(0, std::min(top, words.size())), 0);
    return {
        {copse::gather(words, codes, "").to_vector(), copse::gather(counts, codes, 0).to_vector()},
        words.size()};
  }

 private:
  /// The longer ones come first.
  [[nodiscard]] copse::strings distinct_words() const {
    const copse::strings longer = longer_.keys();
    std::vector<std::uint8_t> characters = longer.characters().to_vector();
    std::vector<std::uint64_t> offsets = longer.offsets().to_vector();
    for (const tools::short_word& word : shorter_.keys().to_vector()) {
      const std::string_view text = tools::text_of(word);
      characters.insert(characters.end(), text.begin(), text.end());
      offsets.push_back(characters.size());
    }
    return {device_, characters, offsets};
  }

  copse::context device_;
  tools::key_counter<tools::short_word> shorter_;
  tools::key_counter<std::string> longer_;
};

void count_on_cpu(const tools::word_lists& words, std::map<std::string, std::uint64_t>& counts) {
  for (const tools::short_word& word : words.shorter) {
    ++counts[std::string(tools::text_of(word))];
  }
  for (std::size_t i = 0; i < words.longer.size(); ++i) {
    ++counts[std::string(words.longer[i])];
  }
}

ranking commonest_on_cpu(const std::map<std::string, std::uint64_t>& counts, std::size_t top) {
  std::vector<std::pair<std::string, std::uint64_t>> lines(counts.begin(), counts.end());
  std::stable_sort(lines.begin(), lines.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  ranking ranked;
  for (std::size_t i = 0; i < std::min(top, lines.size()); ++i) {
    ranked.words.push_back(lines[i].first);
    ranked.counts.push_back(lines[i].second);
  }
  return ranked;
}

int word_count(cli::command_line& line) {
  std::string path;
  std::size_t top = std::numeric_limits<std::size_t>::max();
  bool checked = false;
  line.positional("FILE", path, "Text of any size, plain or gzipped; - is stdin");
  line.option("--top", top, "Print only this many words, and not all");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();

  tools::phase_clock clock;
  tools::shared_device device(line);
  tools::text_file file(path, tools::longest_word);
  std::optional<word_counter> counter;
  std::map<std::string, std::uint64_t> cpu_counts;
  const auto count_block = [&](const tools::word_lists& words, tools::block_output&) {
    device.use([&](const copse::context& context) {
      (counter ? *counter : counter.emplace(context)).add(words);
      if (checked) {
        count_on_cpu(words, cpu_counts);
      }
    });
  };
  tools::for_each_block(file, tools::word_rules(), tools::read_words, count_block);
  clock.lap("stream");
  const std::pair counted = counter.value().commonest(top);
  const ranking& ranked = counted.first;
  clock.lap("sort");

  tools::write_note(fmt::format("distinct words: {}", counted.second));
  if (checked) {
    const ranking expected = commonest_on_cpu(cpu_counts, top);
    tools::answer_check check;
    check.compare(ranked.words, expected.words);
    check.compare(ranked.counts, expected.counts);
    check.report();
    clock.lap("check");
  }
  tools::write_lines(ranked.words.size(), [&](std::size_t i, tools::buffer<char>& text) {
    tools::append_line(text, ranked.counts[i], '\t', ranked.words[i]);
  });
  clock.lap("print");
  clock.report(device.time_used());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Prints each word's count and the word, commonest first.",
                  word_count);
}
