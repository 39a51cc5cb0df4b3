// TPC-H's third query, on tables generated in its proportions: the ten most valuable orders of one
// market segment that were placed, but not fully shipped, by a certain day.

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <tuple>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"

namespace {

using numbers = std::vector<std::int64_t>;

// Days count from 1 January 1970: the first of 1992, 2 August 1998, and 15 March 1995.
constexpr int first_order_day = 8035;
constexpr int last_order_day = 10440;
constexpr int query_day = 9204;
constexpr std::array segments{"AUTOMOBILE", "BUILDING", "FURNITURE", "HOUSEHOLD", "MACHINERY"};
constexpr std::size_t orders_shown = 10;

struct host_tables {
  numbers customer_key;
  std::vector<std::string> segment;
  numbers order_key, order_customer, order_day;
  numbers line_order, ship_day, cents, percent_off;
};

struct database {
  copse::table customers, orders, lines;
};

struct open_order {
  std::int64_t key;
  std::int64_t day;
  /// In hundredths of a cent.
  std::int64_t revenue;

  friend bool operator==(const open_order&, const open_order&) = default;
};

host_tables generate(int customers, std::uint32_t seed) {
  std::mt19937 random(seed);
  const auto draw = [&](int least, int most) -> std::int64_t {
    return std::uniform_int_distribution(least, most)(random);
  };
  host_tables made;
  for (int customer = 1; customer <= customers; ++customer) {
    made.customer_key.push_back(customer);
    made.segment.emplace_back(segments.at(random() % segments.size()));
  }
  for (std::int64_t order = 1; order <= std::int64_t{10} * customers; ++order) {
    made.order_key.push_back(4 * order);
    made.order_customer.push_back(draw(1, customers));
    made.order_day.push_back(draw(first_order_day, last_order_day));
    for (std::int64_t lines = draw(1, 7); lines > 0; --lines) {
      made.line_order.push_back(made.order_key.back());
      made.ship_day.push_back(made.order_day.back() + draw(1, 121));
      made.cents.push_back(draw(1, 50) * draw(90'000, 210'000));
      made.percent_off.push_back(draw(0, 10));
    }
  }
  return made;
}

database upload(const copse::context& device, const host_tables& host) {
  const auto date = copse::data_type::date();
  const auto money = copse::data_type::decimal(15, 2);
  return {{{"customer", {device, host.customer_key}}, {"segment", {device, host.segment}}},
          {{"order", {device, host.order_key}},
           {"customer", {device, host.order_customer}},
           {"day", {device, host.order_day, date}}},
          {{"order", {device, host.line_order}},
           {"shipped", {device, host.ship_day, date}},
           {"price", {device, host.cents, money}},
           {"discount", {device, host.percent_off, money}}}};
}

copse::table query(const database& db) {
  const copse::constant day(query_day, copse::data_type::date());
  const copse::table buyers = db.customers.filter(db.customers["segment"] == "BUILDING");
  const copse::table orders = copse::merge(db.orders.filter(db.orders["day"] < day), buyers,
                                           {"customer"}, {.how = copse::how::semi});
  copse::table lines = copse::merge(db.lines.filter(db.lines["shipped"] > day), orders, {"order"});
  lines = lines.assign({{"net", lines["price"] * (1 - lines["discount"])}});

  const copse::table totals =
      copse::aggregate(lines, {"order", "day"}, {{"revenue", "net", copse::statistic::sum}});
  return copse::sort(totals, {"revenue", "day"},
                     {copse::order::descending, copse::order::ascending})
      .slice(0, std::min(orders_shown, totals.size()));
}

std::vector<open_order> download(const copse::table& best) {
  const auto column = [&](const char* name) {
    return best[name].values<std::int64_t>().to_vector();
  };
  const numbers keys = column("order");
  const numbers days = column("day");
  const numbers revenues = column("revenue");
  std::vector<open_order> answer;
  for (std::size_t i = 0; i < best.size(); ++i) {
    answer.push_back({keys[i], days[i], revenues[i]});
  }
  return answer;
}

/// It knows how the keys were generated, and so needs no join.
std::vector<open_order> query_on_cpu(const host_tables& db) {
  std::map<std::size_t, std::int64_t> revenues;
  for (std::size_t line = 0; line < db.line_order.size(); ++line) {
    const auto order = static_cast<std::size_t>(db.line_order[line] / 4 - 1);
    const auto customer = static_cast<std::size_t>(db.order_customer[order] - 1);
    if (db.ship_day[line] > query_day && db.order_day[order] < query_day &&
        db.segment[customer] == "BUILDING") {
      revenues[order] += db.cents[line] * (100 - db.percent_off[line]);
    }
  }
  std::vector<open_order> answer;
  answer.reserve(revenues.size());
  for (const auto& [order, revenue] : revenues) {
    answer.push_back({db.order_key[order], db.order_day[order], revenue});
  }
  std::ranges::stable_sort(
      answer, {}, [](const open_order& order) { return std::tuple(-order.revenue, order.day); });
  answer.resize(std::min(orders_shown, answer.size()));
  return answer;
}

int sales_query(cli::command_line& line) {
  std::uint32_t customers = 150'000;
  std::uint32_t seed = 1;
  line.option("--customers", customers, "Each has about 10 orders of 4 lines", 1, 50'000'000);
  line.option("--seed", seed, "For the tables");
  line.parse();
  const copse::context device = line.open_device();

  const host_tables host = generate(static_cast<int>(customers), seed);
  const database db = upload(device, host);
  std::vector<open_order> answer;
  for (const char* run : {"First", "Second"}) {
    const auto start = std::chrono::steady_clock::now();
    answer = download(query(db));
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    fmt::print("{} run on {} lines: {:.1f} ms\n", run, db.lines.size(), time.count());
  }

  fmt::print("{:>10}{:>6}{:>16}\n", "order", "day", "revenue");
  for (const open_order& order : answer) {
    fmt::print("{:>10}{:>6}{:>11}.{:04}\n", order.key, order.day - first_order_day,
               order.revenue / 10'000, order.revenue % 10'000);
  }
  const bool passed = answer == query_on_cpu(host);
  fmt::print("{}\n", passed ? "Passed!" : "Failed!");
  return passed ? 0 : 1;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Runs TPC-H's third query on the device, and checks it.",
                  sales_query);
}
