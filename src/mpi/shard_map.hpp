#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mpi/splitters.hpp"

namespace copse::detail {

template <class Word>
struct shard_extent {
  Word first{};
  Word last{};
  std::uint64_t size = 0;
};

/// Which one rank can answer a query. Knowing where each shard really ends spares a query that
/// falls between two shards, or among equal keys that span several, from asking more than one.
template <class Word>
class shard_map {
 public:
  shard_map() = default;

  /// From the extents of all ranks.
  explicit shard_map(const std::vector<shard_extent<Word>>& extents) {
    for (std::size_t rank = 0; rank < extents.size(); ++rank) {
      if (extents[rank].size == 0) {
        continue;
      }
      if (!owners_.empty()) {
        ends_.push_back(extents[owners_.back()].last);
        starts_.push_back(extents[rank].first);
      }
      owners_.push_back(rank);
    }
    if (owners_.empty()) {
      owners_.push_back(0);
    }
  }

  /// The rank with the first entry that is not less than `key`, or else the last rank with any.
  [[nodiscard]] std::size_t owner_of_ceiling(const Word& key) const {
    return owners_[count_passed(ends_, [&](const Word& end) { return end < key; })];
  }

  /// The rank with the last entry that is not greater than `key`, or else the first rank with any.
  [[nodiscard]] std::size_t owner_of_floor(const Word& key) const {
    return owners_[count_passed(starts_, [&](const Word& start) { return start <= key; })];
  }

 private:
  std::vector<std::size_t> owners_;
  // The keys on either side of each seam between two owners.
  std::vector<Word> ends_;
  std::vector<Word> starts_;
};

}  // namespace copse::detail
