#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include <copse/bst.hpp>
#include <copse/btree.hpp>
#include <copse/map.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"

namespace copse::test {
namespace {

/// Twelve bytes, so that no power of two fits it by chance.
struct quote {
  std::uint32_t serial;
  float bid;
  float ask;

  friend bool operator==(const quote&, const quote&) = default;
};

using ticker = std::int64_t;
using tickers = std::vector<ticker>;
using quotes = std::vector<quote>;
constexpr quote no_quote{0, -1, -2};

quote quote_number(std::uint32_t serial) {
  return {serial, static_cast<float>(serial), static_cast<float>(serial) + 0.5F};
}

/// The `std::map` side of a lock step, and the source of its random edits.
struct quote_model {
  static constexpr ticker spread = 1500;

  std::mt19937_64 random{51};
  std::map<ticker, quote> held;
  std::uint32_t serial = 0;
  tickers keys;
  quotes values;

  void draw(std::size_t count) {
    keys.clear();
    values.clear();
    for (std::size_t i = 0; i < count; ++i) {
      keys.push_back(static_cast<ticker>(random() % (2 * spread)) - spread);
      values.push_back(quote_number(++serial));
    }
  }

  std::size_t apply(detail::edit change) {
    std::size_t changed = 0;
    for (std::size_t i = 0; i < keys.size(); ++i) {
      changed += change == detail::edit::erase ? held.erase(keys[i])
                 : change == detail::edit::insert
                     ? held.emplace(keys[i], values[i]).second
                     : held.insert_or_assign(keys[i], values[i]).second;
    }
    return changed;
  }

  [[nodiscard]] quotes find() const {
    quotes found;
    for (const ticker key : keys) {
      found.push_back(held.contains(key) ? held.at(key) : no_quote);
    }
    return found;
  }
};

void require_count(const char* what, std::size_t got, std::size_t wanted) {
  INFO(what);
  REQUIRE(got == wanted);
}

template <class Map>
std::size_t apply_drawn(Map& tested, detail::edit change, const quote_model& model,
                        bool in_arrays) {
  const auto apply = [&](const auto& keys, const auto& values) -> std::size_t {
    return change == detail::edit::erase    ? tested.erase(keys)
           : change == detail::edit::insert ? tested.insert(keys, values)
                                            : tested.insert_or_assign(keys, values);
  };
  if (model.keys.size() == 1) {
    return apply(model.keys[0], model.values[0]);
  }
  return in_arrays ? apply(array(test_device(), model.keys), array(test_device(), model.values))
                   : apply(model.keys, model.values);
}

template <class Index>
void run_map_edits() {
  quote_model model;
  model.draw(2000);
  model.apply(detail::edit::insert);
  map<ticker, quote, Index> tested(test_device(), model.keys, model.values);
  constexpr std::size_t largest_batch = 3000;
  for (int step = 1; step <= 200; ++step) {
    const std::uint64_t size_class = model.random() % 4;
    model.draw(size_class == 0 ? 1 : model.random() % (size_class == 1 ? largest_batch : 200));
    const auto change = static_cast<detail::edit>(model.random() % 3);
    require_count("changed", apply_drawn(tested, change, model, step % 2 == 0),
                  model.apply(change));
    require_count("size", tested.size(), model.held.size());
    // Values that were replaced or erased must not pile up.
    require_count("too many values",
                  tested.values().size() > 4 * quote_model::spread + 2 * largest_batch, 0);

    model.draw(500);
    const quotes wanted = model.find();
    const quotes got = step % 3 == 0
                           ? tested.find(array(test_device(), model.keys), no_quote).to_vector()
                           : tested.find(model.keys, no_quote);
    require_count("right values", got == wanted, 1);
    require_count("right value", tested.find(model.keys[0], no_quote) == wanted[0], 1);
    if (step % 25 == 0) {
      tested.verify();
      tested = tested.clone();
    }
  }
}

using quote_map = map<ticker, quote>;

}  // namespace

TEST_CASE("a map over a hash_table keeps step with std::map") {
  run_map_edits<hash_table<ticker>>();
}
TEST_CASE("a map over a btree keeps step with std::map") { run_map_edits<btree<ticker>>(); }
TEST_CASE("a map over a bst keeps step with std::map") { run_map_edits<bst<ticker>>(); }

TEST_CASE("an empty map gives the fallback") {
  const quote_map tested(test_device());
  CHECK(tested.empty());
  CHECK((tested.find(1, no_quote) == no_quote));
  CHECK((tested.find(tickers{1, 2}, no_quote) == quotes(2, no_quote)));
  CHECK(tested.find(tickers{}, no_quote).empty());
}

TEST_CASE("of equal keys, a map keeps the first value until one is assigned") {
  map<ticker, double> tested(test_device(), {7, 8, 7}, {1.0, 2.0, 3.0});
  CHECK(tested.find({7, 8, 9}, -1) == std::vector{1.0, 2.0, -1.0});
  CHECK(tested.insert({9, 7, 9}, {4.0, 5.0, 6.0}) == 1);
  CHECK(tested.find({7, 8, 9}, -1) == std::vector{1.0, 2.0, 4.0});
  CHECK(tested.insert_or_assign({7, 7}, {7.0, 8.0}) == 0);
  CHECK(tested.values().to_vector()[tested.index().find(7)] == 8.0);
  CHECK(tested.contains({7, 6}) == std::vector<std::uint8_t>{1, 0});
}

TEST_CASE("a map that is emptied and reassigned for ever keeps few dead values") {
  quote_map tested(test_device());
  const tickers keys(3000, 5);
  for (std::uint32_t round = 1; round <= 20; ++round) {
    tested.insert_or_assign(keys, quotes(keys.size(), quote_number(round)));
    CHECK(tested.find(5, no_quote).serial == round);
    CHECK(tested.values().size() <= 2 * keys.size());
    if (round % 3 == 0) {
      tested.erase(5);
    }
  }
}

TEST_CASE("a map of large values keeps few dead bytes, and copies less than it is given") {
  using page = std::array<std::uint32_t, 65536>;
  const std::uint32_t live = GENERATE(1U, 12U);
  map<ticker, page> tested(test_device());
  std::vector<page> value(1);
  constexpr std::uint32_t edits = 60;
  std::size_t most_bytes = 0;
  std::size_t copied = 0;
  for (std::uint32_t edit = 0; edit < edits; ++edit) {
    value[0].back() = edit;
    const std::size_t before = tested.values().size();
    tested.insert_or_assign(edit % live, value[0]);
    copied += tested.values().size() <= before ? live : 0;
    most_bytes = std::max(most_bytes, tested.values().bytes());
  }
  CHECK(most_bytes <= 3 * sizeof(page) * live + (std::size_t{3} << 20));
  CHECK(copied < edits);
  value[0].back() = 0;
  CHECK(tested.find(0, value[0]).back() == edits - live);
}

TEST_CASE("a map takes its own values as a batch") {
  // With so many dead values, the edit also drops them.
  quotes values;
  tickers keys;
  for (std::uint32_t i = 0; i < 3000; ++i) {
    values.push_back(quote_number(i));
    keys.push_back(i);
  }
  quote_map tested(test_device(), tickers(keys.size(), -1), values);
  CHECK(tested.insert(keys, tested.values()) == keys.size());
  CHECK((tested.find(keys, no_quote) == values));
}

TEST_CASE("a refused edit leaves a map as it was") {
  const quotes one{quote_number(1)};
  CHECK_THROWS_AS(quote_map(test_device(), tickers{1, 2}, one), usage_error);
  quote_map tested(test_device(), tickers{1}, one);
  CHECK_THROWS_AS(tested.insert(tickers{2, 3}, one), usage_error);
  CHECK_THROWS_AS(tested.insert_or_assign(tickers{}, one), usage_error);
  CHECK_THROWS_AS(tested.insert_or_assign(~std::uint64_t{0}, no_quote), usage_error);
  {
    const auto reading = tested.values().read();
    CHECK_THROWS_AS(tested.insert_or_assign(1, no_quote), usage_error);
  }
  tested.verify();
  CHECK(tested.size() == 1);
  CHECK(tested.find(1, no_quote).serial == 1);
}

TEST_CASE("a map and its clone are edited apart") {
  quote_map original(test_device(), tickers{1}, quotes{quote_number(1)});
  quote_map copy = original.clone();
  copy.insert_or_assign(1, quote_number(2));
  const quote_map moved = std::move(original);
  CHECK(moved.find(1, no_quote).serial == 1);
  CHECK(copy.find(1, no_quote).serial == 2);
}

}  // namespace copse::test
