#pragma once

// Statistics for each group of rows that have one key. Groups go by first appearance, and null keys
// form a group. reduce.hpp says what each statistic gives.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <copse/column.hpp>
#include <copse/detail/untyped_keys.hpp>
#include <copse/reduce.hpp>
#include <copse/sort.hpp>
#include <copse/table.hpp>

namespace copse {

/// Which rank the equal values of a group get.
enum class rank_method : std::uint32_t {
  /// The mean of their ranks.
  average,
  min,
  max,
  /// Each its own, in input order.
  first,
  /// As `min`, but the next value's rank is one more.
  dense
};

/// What `group_by` gives. Each answer is a column on the device, by default with a row for each
/// group. Values have a row for each row of the key, and may lie on the host. Safe to use from many
/// threads.
class groups {
 public:
  [[nodiscard]] std::size_t size() const noexcept;
  /// For each column of the key, each group's value.
  [[nodiscard]] const std::vector<column>& keys() const noexcept;
  /// For each row, its group, as `uint32`.
  [[nodiscard]] column codes() const;

  /// The number of rows, or of the values that are not null.
  [[nodiscard]] column count() const;
  [[nodiscard]] column count(const column& values) const { return of(statistic::count, values); }
  [[nodiscard]] column sum(const column& values) const { return of(statistic::sum, values); }
  [[nodiscard]] column min(const column& values) const { return of(statistic::minimum, values); }
  [[nodiscard]] column max(const column& values) const { return of(statistic::maximum, values); }
  [[nodiscard]] column mean(const column& values) const { return of(statistic::mean, values); }
  [[nodiscard]] column var(const column& values, unsigned ddof = 1) const {
    return of(statistic::var, values, ddof);
  }
  [[nodiscard]] column std(const column& values, unsigned ddof = 1) const {
    return of(statistic::std, values, ddof);
  }
  [[nodiscard]] column median(const column& values) const { return of(statistic::median, values); }
  [[nodiscard]] column quantile(const column& values, double q) const {
    return of(statistic::quantile, values, q);
  }
  [[nodiscard]] column nunique(const column& values) const {
    return of(statistic::nunique, values);
  }
  [[nodiscard]] column first(const column& values) const { return of(statistic::first, values); }
  [[nodiscard]] column last(const column& values) const { return of(statistic::last, values); }
  [[nodiscard]] column corr(const column& values, const column& others) const;

  /// The rows of each group's first `k`, as `uint32`: by group, and then in input order, or in the
  /// order of `by`. Rows with a null in `by` are left out.
  [[nodiscard]] column head(std::size_t k, const std::vector<column>& by = {},
                            order wanted = order::ascending) const;
  [[nodiscard]] column head(std::size_t k, const column& by,
                            order wanted = order::ascending) const {
    return head(k, std::vector{by}, wanted);
  }

  /// These and the calls below have a row for each row of the key, in input order. A running
  /// statistic is that of the row and the earlier rows of its group. It skips nulls, and is null
  /// where the value is.
  [[nodiscard]] column cumsum(const column& values) const {
    return running(statistic::sum, values);
  }
  [[nodiscard]] column cummin(const column& values) const {
    return running(statistic::minimum, values);
  }
  [[nodiscard]] column cummax(const column& values) const {
    return running(statistic::maximum, values);
  }
  /// The number of earlier rows in the group, as `int64`.
  [[nodiscard]] column cumcount() const;
  /// The value `n` rows earlier in the group, or later if `n` is negative. Null if there is none.
  [[nodiscard]] column shift(const column& values, std::int64_t n = 1) const;
  /// The value's rank in its group, from 1, as `float64`. Null for a null or a NaN.
  [[nodiscard]] column rank(const column& values, rank_method method = rank_method::average,
                            order wanted = order::ascending) const;

 private:
  friend detail::internals;
  struct state;

  explicit groups(std::span<const column> key);
  [[nodiscard]] column of(statistic wanted, const column& values,
                          std::optional<double> number = std::nullopt) const;
  [[nodiscard]] column running(statistic wanted, const column& values) const;

  std::shared_ptr<const state> inner_;
};

/// The key is a column of any kind, or a tuple or a range of them. It need not outlive the groups.
/// Blocks.
template <detail::either_key Key>
[[nodiscard]] groups group_by(const context& device, Key&& key) {
  const std::vector<column> columns = detail::columns_of(device, key);
  return detail::internals::make<groups>(std::span(columns));
}

namespace detail {

struct named_statistic {
  std::string name;
  statistic wanted;
  std::optional<std::string> source{};
  std::optional<double> number{};
  std::optional<std::string> other{};
};

}  // namespace detail

/// One column of the result of `aggregate`.
class aggregation {
 public:
  /// `{"total", "price", statistic::sum}`
  aggregation(std::string result, std::string values, statistic operation)
      : inner_{std::move(result), operation, std::move(values)} {}
  /// `{"rows", statistic::count}`
  aggregation(std::string result, statistic operation) : inner_{std::move(result), operation} {}
  /// `{"p90", "price", statistic::quantile, 0.9}`, or the `ddof` of a variance.
  aggregation(std::string result, std::string values, statistic operation, double argument)
      : inner_{std::move(result), operation, std::move(values), argument} {}
  /// `{"r", "price", statistic::corr, "quantity"}`
  aggregation(std::string result, std::string values, statistic operation, std::string others)
      : inner_{std::move(result), operation, std::move(values), std::nullopt, std::move(others)} {}

 private:
  friend detail::internals;
  detail::named_statistic inner_;
};

/// A table on the device with a row for each group: its keys, and then each aggregation. Without
/// keys, it has one row. A group with too few values gets a null, and a sum of zero. Columns on the
/// host stream, so only the groups must fit the device, unless a median, a quantile or `nunique` is
/// asked for. Blocks.
[[nodiscard]] table aggregate(const table& rows, const std::vector<std::string>& by,
                              const std::vector<aggregation>& wanted);

}  // namespace copse
