#include <copse/group_by.hpp>

#include <set>

#include <fmt/core.h>

#include "algorithms/column_rows.hpp"
#include "table/group_rows.hpp"
#include "table/heads.hpp"

namespace copse {

using namespace detail;

struct groups::state {
  explicit state(std::span<const column> key)
      : numbered(key),
        keys(keys_at(key, rows_column(key[0].context(), numbered.firsts()))),
        by_row(numbered) {}

  grouping numbered;
  std::vector<column> keys;
  group_rows by_row;
};

groups::groups(std::span<const column> key) : inner_(std::make_shared<state>(key)) {}

std::size_t groups::size() const noexcept { return inner_->numbered.size(); }

const std::vector<column>& groups::keys() const noexcept { return inner_->keys; }

column groups::codes() const { return inner_->numbered.rows().codes.value(); }

column groups::count() const { return statistic_by(inner_->numbered.rows(), {statistic::count}); }

column groups::corr(const column& values, const column& others) const {
  return statistic_by(inner_->numbered.rows(), {statistic::corr, values, others});
}

column groups::of(statistic wanted, const column& values, std::optional<double> number) const {
  return statistic_by(inner_->numbered.rows(), {wanted, values, std::nullopt, number});
}

column groups::head(std::size_t k, const std::vector<column>& by, order wanted) const {
  return rows_column(keys().front().context(), heads_of(inner_->numbered, k, by, wanted));
}

column groups::running(statistic wanted, const column& values) const {
  return inner_->by_row.running({wanted, values});
}

column groups::cumcount() const { return inner_->by_row.running({statistic::count}); }

column groups::shift(const column& values, std::int64_t n) const {
  return gathered(values, inner_->by_row.shifted_rows(values, n), gaps::possible);
}

column groups::rank(const column& values, rank_method method, order wanted) const {
  return inner_->by_row.ranks(values, method, wanted);
}

table aggregate(const table& rows, const std::vector<std::string>& by,
                const std::vector<aggregation>& wanted) {
  const auto named = [&](const std::optional<std::string>& name) {
    return name ? std::optional(rows[*name]) : std::nullopt;
  };
  const std::vector<column> key = rows.select(by).columns();
  std::vector<std::string> names = by;
  std::set<std::string> taken(by.begin(), by.end());
  std::vector<request> requests;
  for (const aggregation& given : wanted) {
    const detail::named_statistic& one = detail::internals::of(given);
    if (!taken.insert(names.emplace_back(one.name)).second) {
      throw usage_error(fmt::format(
          "the result would have two columns '{}'; give the aggregation another name", one.name));
    }
    requests.push_back({one.wanted, named(one.source), named(one.other), one.number,
                        request_label(one.source.value_or(one.name), one.other)});
  }
  if (rows.columns().empty() || names.empty()) {
    throw usage_error(
        "there is nothing to aggregate; give a table with columns, and a key or an aggregation");
  }
  const aggregated all = aggregate_by(rows.columns().front().context(), key, rows.size(), requests);
  std::vector<column> columns = all.firsts ? keys_at(key, *all.firsts) : key;
  columns.insert(columns.end(), all.results.begin(), all.results.end());
  return {std::move(names), std::move(columns)};
}

}  // namespace copse
