#pragma once

// What the rolling and the running statistics share: the folds of kernels/table/folds.h.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "algorithms/overflow_check.hpp"
#include "column/column_state.hpp"
#include "launch/library_program.hpp"
#include "table/requests.hpp"

namespace copse::detail {

/// These two are as in kernels/table/folds.h.
enum class fold_kind : std::size_t { total, best, spread, wrapping };
struct fold_plan {
  std::uint32_t type;
  std::uint32_t result;
  operation best;
  std::uint32_t is_mean;
  std::uint32_t least_values;
  std::int32_t tens;
  double unit;
  std::int64_t least_sum;
  std::int32_t zoom = 0;
  std::uint32_t unused = 0;
};

/// A sum, mean, minimum, maximum or standard deviation of numbers, decimals or times.
class fold_job {
 public:
  /// If it `checks_each_step`, integers are summed in 64 bits. Throws `no_device` if the device
  /// lacks the doubles that it needs.
  fold_job(const context& device, const request& asked, const data_type& values,
           bool checks_each_step);

  [[nodiscard]] fold_kind kind() const noexcept { return kind_; }
  /// A window with fewer has no result.
  [[nodiscard]] std::uint32_t least_values() const noexcept { return plan_.least_values; }
  [[nodiscard]] const data_type& result() const noexcept { return result_; }
  [[nodiscard]] std::size_t element_bytes() const;
  [[nodiscard]] std::size_t fold_bytes() const;
  [[nodiscard]] std::vector<library_program::number> defines() const;

  /// The kernels' argument.
  [[nodiscard]] const region& news() const noexcept { return check_.flag(); }
  /// Has `launch` run the kernels on so many values, and again if doubles were too huge or tiny for
  /// them. Blocks if it must learn that, or whether a sum fits its type; and throws if one does
  /// not.
  void run(std::size_t count, const std::function<void(const fold_plan&)>& launch) const;

 private:
  data_type values_;
  fold_kind kind_;
  data_type result_;
  overflow_check check_;
  fold_plan plan_;
};

/// Checks a request for so many rows, and has `fold` answer it for values that a `fold_job` takes.
/// The best of strings or categories is that of their ranks.
column with_foldable(const context& device, std::size_t rows, const request& given,
                     const std::function<column(const request& asked)>& fold);

}  // namespace copse::detail
