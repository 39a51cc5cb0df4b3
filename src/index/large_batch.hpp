#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "index/index_core.hpp"
#include "index/search_tuning.hpp"

namespace copse::detail {

/// A batch on the device, of one key for each query, with an index that is not empty.
struct large_batch {
  const index_core& index;
  query asked;
  const region& keys;
  std::size_t count;
  const region& out;

  [[nodiscard]] const device_info& device() const { return index.owner().device(); }
  [[nodiscard]] const search_tuning& limits() const {
    return tuning_of<search_tuning>(index.owner());
  }
  /// Whether it gets a kernel that may keep the start of an index in local memory.
  [[nodiscard]] bool may_reside() const {
    return count >= tuning_of(index.owner()).fitted_min_queries && limits().resident_search;
  }
  /// The index's kernels in `file`, fitted to the batch if it is large enough.
  [[nodiscard]] library_program kernels(std::string_view file,
                                        std::vector<library_program::number> defines) const;
};

constexpr std::size_t answer_bytes(query asked) { return asked == query::contains ? 1 : 4; }

/// The defines that fit a kernel to the query and the key type, if the batch is worth a build.
std::vector<library_program::number> fitting_for(const index_core& index, query asked,
                                                 std::size_t count);

/// Searches a batch on the device by a path that pays only on many queries: grouped, so that one
/// part of the index at a time is in the cache; with the start of the index in local memory; or in
/// the container's own way. Gives nothing where none suits the batch, the index and the device.
std::optional<event> search_large(const index_core& index, query asked, const region& keys,
                                  std::size_t count, const region& out);

}  // namespace copse::detail
