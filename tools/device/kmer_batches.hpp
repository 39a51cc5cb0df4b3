#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "formats/kmers.hpp"
#include "parallel/text_list.hpp"

namespace tools {

/// Calls `use(kmers)` on the k-mers of the sequences, in batches that stay small for a sequence of
/// any length.
template <class Use>
void in_kmer_batches(const text_list& sequences, kmer_rule rule, Use use) {
  constexpr std::size_t most_kmers = std::size_t{1} << 21U;
  buffer<kmer> batch(std::min(most_kmers, sequences.characters.size()));
  kmer* out = batch.data();
  const auto flush = [&] {
    use(std::span<const kmer>(batch.data(), std::exchange(out, batch.data())));
  };
  for (std::size_t i = 0; i < sequences.size(); ++i) {
    // Stretches overlap by k - 1 bases, so that each k-mer lies in just one.
    for (std::size_t first = 0; first < sequences[i].size(); first += most_kmers - rule.k + 1) {
      const std::string_view stretch = sequences[i].substr(first, most_kmers);
      if (stretch.size() > static_cast<std::size_t>(batch.end() - out)) {
        flush();
      }
      kmer* next = out;
      rule.for_each(stretch, [&](kmer value) { *next++ = value; });
      out = next;
    }
  }
  flush();
}

}  // namespace tools
