// TPC-H's third query, on tables generated in its proportions: the ten most valuable orders of one
// market segment that were placed, but not fully shipped, by a certain day.

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <map>
#include <numeric>
#include <random>
#include <tuple>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "sales_query_sources.hpp"
#include "support/command_line.hpp"

namespace {

using u32 = std::uint32_t;
using column = copse::array<u32>;

// Days count from 1 January 1992.
constexpr u32 last_order_day = 2405;
constexpr u32 query_day = 1169;
constexpr u32 building_segment = 1;
constexpr std::size_t orders_shown = 10;

template <class Column>
struct tables {
  Column customer_key, segment;
  Column order_key, order_customer, order_day;
  Column line_order, ship_day, cents, percent_off;
};

struct open_order {
  u32 key;
  u32 day;
  std::uint64_t revenue;

  friend bool operator==(const open_order&, const open_order&) = default;
};

tables<std::vector<u32>> generate(u32 customers, u32 seed) {
  std::mt19937 random(seed);
  const auto draw = [&](u32 least, u32 most) {
    return std::uniform_int_distribution(least, most)(random);
  };
  tables<std::vector<u32>> made;
  for (u32 customer = 1; customer <= customers; ++customer) {
    made.customer_key.push_back(customer);
    made.segment.push_back(draw(0, 4));
  }
  for (u32 order = 1; order <= 10 * customers; ++order) {
    made.order_key.push_back(4 * order);
    made.order_customer.push_back(draw(1, customers));
    made.order_day.push_back(draw(0, last_order_day));
    for (u32 lines = draw(1, 7); lines > 0; --lines) {
      made.line_order.push_back(made.order_key.back());
      made.ship_day.push_back(made.order_day.back() + draw(1, 121));
      made.cents.push_back(draw(1, 50) * draw(90'000, 210'000));
      made.percent_off.push_back(draw(0, 10));
    }
  }
  return made;
}

column fetch(const column& values, const column& rows) { return copse::gather(values, rows, 0U); }

std::vector<open_order> query(const copse::program& program, const tables<column>& db) {
  const copse::context& device = db.segment.context();
  const auto filter = [&](const char* name, const column& values, auto... bounds) {
    copse::array<std::uint8_t> flags(device, values.size());
    copse::kernel(program, name)(copse::ndrange{values.size()}, values, bounds..., flags);
    return copse::where(device, flags);
  };

  const column buyers = fetch(db.customer_key, filter("equal_to", db.segment, building_segment));
  const column placed = filter("between", db.order_day, 0U, query_day - 1);
  const column orders = fetch(
      placed, copse::join(device, fetch(db.order_customer, placed), buyers, copse::how::semi).left);
  const column unshipped = filter("between", db.ship_day, query_day + 1, ~0U);
  const copse::array_row_pairs pairs =
      copse::join(device, fetch(db.line_order, unshipped), fetch(db.order_key, orders));

  const column lines = fetch(unshipped, pairs.left);
  copse::array<std::uint64_t> prices(device, lines.size());
  copse::kernel(program, "net_price")(copse::ndrange{lines.size()}, lines, db.cents, db.percent_off,
                                      prices);
  copse::dictionary<copse::row> groups(device);
  const column codes = groups.insert(fetch(orders, pairs.right));
  const auto revenues = copse::reduce_by(device, codes, groups.size(), prices, copse::sum);

  // Sorts are stable, so the one that decides comes last.
  const column by_day = copse::argsort(device, fetch(db.order_day, groups.keys()));
  const column ranked = fetch(
      by_day, copse::argsort(device, copse::gather(revenues, by_day, 0), copse::order::descending));
  std::vector<u32> shown(std::min(orders_shown, ranked.size()));
  std::iota(shown.begin(), shown.end(), 0);
  const std::vector<u32> best = copse::gather(ranked, shown, 0U);

  const std::vector<u32> rows = copse::gather(groups.keys(), best, 0U);
  const std::vector<u32> keys = copse::gather(db.order_key, rows, 0U);
  const std::vector<u32> days = copse::gather(db.order_day, rows, 0U);
  const std::vector<std::uint64_t> totals = copse::gather(revenues, best, 0);
  std::vector<open_order> answer;
  for (std::size_t i = 0; i < best.size(); ++i) {
    answer.push_back({keys[i], days[i], totals[i]});
  }
  return answer;
}

/// It knows how the keys were generated, and so needs no join.
std::vector<open_order> query_on_cpu(const tables<std::vector<u32>>& db) {
  std::map<u32, std::uint64_t> revenues;
  for (std::size_t line = 0; line < db.line_order.size(); ++line) {
    const u32 order = db.line_order[line] / 4 - 1;
    if (db.ship_day[line] > query_day && db.order_day[order] < query_day &&
        db.segment[db.order_customer[order] - 1] == building_segment) {
      revenues[order] += std::uint64_t{db.cents[line]} * (100 - db.percent_off[line]);
    }
  }
  std::vector<open_order> answer;
  answer.reserve(revenues.size());
  for (const auto& [order, revenue] : revenues) {
    answer.push_back({db.order_key[order], db.order_day[order], revenue});
  }
  std::ranges::stable_sort(
      answer, {}, [](const open_order& order) { return std::tuple(~order.revenue, order.day); });
  answer.resize(std::min(orders_shown, answer.size()));
  return answer;
}

int sales_query(samples::command_line& line) {
  u32 customers = 150'000;
  u32 seed = 1;
  line.option("--customers", customers, "Each has about 10 orders of 4 lines", 1, 50'000'000);
  line.option("--seed", seed, "For the tables");
  line.parse();
  const copse::context device = line.open_device();
  const auto program =
      copse::program::from_sources(device, sales_query_sources(), {.plain_arguments = true});

  const tables<std::vector<u32>> host = generate(customers, seed);
  const tables<column> db{
      {device, host.customer_key},   {device, host.segment},   {device, host.order_key},
      {device, host.order_customer}, {device, host.order_day}, {device, host.line_order},
      {device, host.ship_day},       {device, host.cents},     {device, host.percent_off}};
  std::vector<open_order> answer;
  for (const char* run : {"First", "Second"}) {
    const auto start = std::chrono::steady_clock::now();
    answer = query(program, db);
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    fmt::print("{} run on {} lines: {:.1f} ms\n", run, db.line_order.size(), time.count());
  }

  fmt::print("{:>10}{:>6}{:>16}\n", "order", "day", "revenue");
  for (const open_order& order : answer) {
    fmt::print("{:>10}{:>6}{:>11}.{:04}\n", order.key, order.day, order.revenue / 10'000,
               order.revenue % 10'000);
  }
  const bool passed = answer == query_on_cpu(host);
  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return samples::run(argc, argv, "Runs TPC-H's third query on the device, and checks it.",
                      sales_query);
}
