#pragma once

#include <cstddef>
#include <span>

#include <copse/rolling.hpp>

#include "table/window_folds.hpp"

namespace copse::detail {

/// What `copse::windows` holds. It keeps nothing of the columns that it is made from.
class time_windows {
 public:
  /// The key may have no columns.
  time_windows(std::span<const column> by, const column& times, const distance& window,
               closed ends);

  [[nodiscard]] std::size_t size() const noexcept { return windows_.line.size(); }
  [[nodiscard]] column of(const request& asked) const;

 private:
  row_windows windows_;
};

}  // namespace copse::detail
