// The host links a trie of words in an arena, and a kernel walks it through the same pointers.

#include <algorithm>
#include <cstdint>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "linked_trie_sources.hpp"

namespace {

// Laid out as in linked_trie.cl.
struct node {
  node* child;
  node* sibling;
  std::uint32_t count;  // Of the words that end here.
  char letter;
};

void insert(copse::arena::write_guard& writing, node* at, const std::string& word) {
  for (const char letter : word) {
    node* next = at->child;
    while (next != nullptr && next->letter != letter) {
      next = next->sibling;
    }
    if (next == nullptr) {
      next = at->child = writing.make<node>(nullptr, at->child, 0U, letter);
    }
    at = next;
  }
  ++at->count;
}

/// Short words recur, and long ones mostly do not, so queries both hit and miss.
std::string random_word(std::mt19937& random) {
  std::string word(1 + random() % 8, ' ');
  std::ranges::generate(word, [&] { return static_cast<char>('a' + random() % 26); });
  return word;
}

int linked_trie(cli::command_line& line) {
  std::uint32_t word_count = 50'000;
  std::uint32_t query_count = 100'000;
  std::uint32_t seed = 1;
  line.option("--words", word_count, "Random words to put in the trie");
  line.option("--queries", query_count, "Random words to look up");
  line.option("--seed", seed, "Seed of the words");
  line.parse();
  const copse::context device = line.open_device();

  std::mt19937 random(seed);
  std::unordered_map<std::string, std::uint32_t> reference;
  copse::arena memory(device);
  node* root = nullptr;
  {
    auto writing = memory.write();
    root = writing.make<node>();
    for (std::uint32_t i = 0; i < word_count; ++i) {
      const std::string word = random_word(random);
      insert(writing, root, word);
      ++reference[word];
    }
  }  // The guard ends, which hands the nodes to the device.
  fmt::print("Trie of {} words ({} distinct) in {} bytes\n", word_count, reference.size(),
             memory.bytes());

  std::string text;
  std::vector<std::uint64_t> starts{0};
  std::vector<std::uint32_t> expected;
  for (std::uint32_t i = 0; i < query_count; ++i) {
    const std::string word = random_word(random);
    starts.push_back(text.append(word).size());
    expected.push_back(reference.contains(word) ? reference[word] : 0);
  }

  const copse::kernel count_words(copse::program::from_sources(device, linked_trie_sources()),
                                  "count_words");
  copse::array<std::uint32_t> counts(device, query_count);
  count_words(copse::at_least(query_count), memory.pointer(root), copse::array(device, text),
              copse::array(device, starts), counts, query_count);

  const std::vector<std::uint32_t> found = counts.to_vector();
  fmt::print("Found {} of {} queries\n", query_count - std::ranges::count(found, 0U), query_count);
  const bool passed = found == expected;
  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Links a trie of words on the host, and counts words in it on the device.",
                  linked_trie);
}
