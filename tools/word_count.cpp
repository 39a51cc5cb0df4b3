// Counts the words of a text. A dictionary numbers them, their counts stay on the device from batch
// to batch, and two sorts put them in order.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "formats/word_reader.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using ranking = std::vector<std::pair<std::string, std::uint64_t>>;

ranking commonest(const copse::strings& words, const copse::array<std::uint64_t>& counts,
                  std::size_t top) {
  const copse::context& device = counts.context();
  // Both sorts are stable, so the first settles the ties of the second.
  const copse::array<copse::row> by_word = copse::argsort(device, words);
  const copse::array<copse::row> by_count =
      copse::argsort(device, copse::gather(counts, by_word, 0), copse::order::descending);
  const copse::array<copse::row> codes =
      copse::gather(by_word, by_count.slice(0, std::min(top, words.size())), 0);

  std::vector<std::string> chosen = copse::gather(words, codes, "").to_vector();
  ranking lines;
  for (const std::uint64_t count : copse::gather(counts, codes, 0).to_vector()) {
    lines.emplace_back(std::move(chosen[lines.size()]), count);
  }
  return lines;
}

ranking commonest_on_cpu(const std::map<std::string, std::uint64_t>& counts, std::size_t top) {
  ranking lines(counts.begin(), counts.end());
  std::stable_sort(lines.begin(), lines.end(),
                   [](const auto& a, const auto& b) { return a.second > b.second; });
  lines.resize(std::min(top, lines.size()));
  return lines;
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
  const copse::context device = line.open_device();
  tools::word_reader file(path);
  copse::dictionary<std::string> seen(device);
  copse::array<std::uint64_t> counts(device);
  std::map<std::string, std::uint64_t> cpu_counts;
  clock.lap("start");

  for (tools::text_list words; file.next(words);) {
    clock.lap("read");
    const copse::array<copse::row> codes =
        seen.insert(copse::strings(device, words.characters(), words.offsets()));
    copse::count_by(device, codes, seen.size(), counts);
    clock.lap("count");
    if (checked) {
      for (std::size_t i = 0; i < words.size(); ++i) {
        ++cpu_counts[std::string(words[i])];
      }
      clock.lap("check");
    }
  }
  const ranking lines = commonest(seen.keys(), counts, top);
  clock.lap("sort");

  tools::write_note(fmt::format("distinct words: {}", seen.size()));
  if (checked) {
    tools::answer_check check;
    check.compare(lines, commonest_on_cpu(cpu_counts, top));
    check.report();
    clock.lap("check");
  }
  std::string text;
  for (const auto& [word, count] : lines) {
    text += fmt::format("{}\t{}\n", count, word);
  }
  tools::write_output(text);
  clock.lap("write");
  clock.report();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Prints each word's count and the word, commonest first.",
                  word_count);
}
