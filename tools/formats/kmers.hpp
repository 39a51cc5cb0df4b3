#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tools {

/// Two bits a base: A, C, G and T are 0 to 3.
using kmer = std::uint64_t;

/// Which k-mers a sequence has: none that holds another letter.
struct kmer_rule {
  std::uint32_t k = 31;
  bool canonical = false;

  template <class Visit>
  void for_each(std::string_view bases, Visit visit) const {
    // A copy, which no store of `visit` can change.
    const auto [length, takes_both] = *this;
    const kmer mask = ~kmer{0} >> (64 - 2 * length);
    kmer forward = 0;
    kmer reverse = 0;
    std::size_t run = 0;
    for (const char base : bases) {
      // Bits 1 and 2 of the four letters tell them apart, with no branch to mispredict.
      const auto bits = static_cast<kmer>(base) >> 1U & 3U;
      const kmer code = bits ^ bits >> 1U;
      run = base == "ACGT"[code] ? run + 1 : 0;
      forward = (forward << 2U | code) & mask;
      reverse = reverse >> 2U | (3 - code) << (2 * length - 2);
      if (run >= length) {
        visit(takes_both ? std::min(forward, reverse) : forward);
      }
    }
  }
};

}  // namespace tools
