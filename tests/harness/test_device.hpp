#pragma once

#include <tuple>

#include <copse/context.hpp>

#include "index/btree/tuning.hpp"
#include "index/hash_table/tuning.hpp"
#include "index/search_tuning.hpp"
#include "runtime/tuning.hpp"

namespace copse::test {

/// The context that tests share, so that each program is built once. Keep no static copy of it, nor
/// of anything made from it: what outlives the last test counts as a leak.
const context& test_device();

/// Drops the shared context. The next `test_device()` makes a new one.
void release_test_device();

/// Frees the blocks that it keeps for reuse.
void empty_test_device_pool();

/// Changes a context's tunings until the end of the scope:
/// `scoped_tuning tuned; tuned->staging_bytes = 64; tuned.search().group_queries = true;`.
class scoped_tuning {
 public:
  explicit scoped_tuning(const context& device = test_device()) : device_(device), saved_(all()) {}
  scoped_tuning(const scoped_tuning&) = delete;
  scoped_tuning& operator=(const scoped_tuning&) = delete;
  ~scoped_tuning() { all() = saved_; }

  detail::tuning* operator->() const { return &detail::tuning_of(device_); }
  [[nodiscard]] detail::search_tuning& search() const {
    return detail::tuning_of<detail::search_tuning>(device_);
  }
  [[nodiscard]] detail::btree_tuning& btree() const {
    return detail::tuning_of<detail::btree_tuning>(device_);
  }
  [[nodiscard]] detail::hash_table_tuning& hash_table() const {
    return detail::tuning_of<detail::hash_table_tuning>(device_);
  }

 private:
  template <class... Tunings>
  struct kinds {
    using values = std::tuple<Tunings...>;
    using references = std::tuple<Tunings&...>;
  };
  using tunings =
      kinds<detail::tuning, detail::search_tuning, detail::btree_tuning, detail::hash_table_tuning>;

  [[nodiscard]] tunings::references all() const {
    return {*operator->(), search(), btree(), hash_table()};
  }

  context device_;
  tunings::values saved_;
};

}  // namespace copse::test
