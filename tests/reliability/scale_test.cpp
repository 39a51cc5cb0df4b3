// Counts past 32 bits. The data is made and checked on the device, so each test takes seconds on a
// large GPU. Run them with `copse-tests [large]`.

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <copse/copse.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"

using namespace copse::test;

namespace {

// Key i is i + i / 2: every number but those that leave 2 when divided by 3.
constexpr const char* scale_source = R"(
  #define EACH(i, count) for (ulong i = get_global_id(0); i < count; i += get_global_size(0))

  ulong keys_below(ulong query) { return query - query / 3; }
  // Not a power of two, so that positions 2^32 apart hold different queries.
  uint query_at(ulong position, ulong limit) { return position * 2654435761ul % limit; }

  // Counting what was checked shows that the check itself ran.
  void tally(global uint* totals, uint wrong, ulong checked) {
    if (wrong) atomic_or(totals, 1);
    if (checked) atomic_add(totals + 1, (uint)checked);
  }

  kernel void make_keys(global uint* keys, ulong count) { EACH(i, count) keys[i] = i + i / 2; }

  kernel void make_queries(global uint* queries, ulong count, ulong limit) {
    EACH(i, count) queries[i] = query_at(i, limit);
  }

  kernel void check_answers(global const uint* answers, ulong count, ulong limit, ulong keys,
                            uint exact, global uint* totals) {
    uint wrong = 0;
    ulong checked = 0;
    EACH(i, count) {
      const ulong query = query_at(i, limit);
      const ulong rank = min(keys_below(query), keys);
      wrong |= answers[i] != (exact && (query % 3 == 2 || rank == keys) ? ~0u : rank);
      ++checked;
    }
    tally(totals, wrong, checked);
  }

  // Range j holds the rows from j up to j + width.
  kernel void check_matches(global const uint* rows, ulong count, ulong width,
                            global uint* totals) {
    uint wrong = 0;
    ulong checked = 0;
    EACH(i, count) {
      wrong |= rows[i] != i / width + i % width;
      ++checked;
    }
    tally(totals, wrong, checked);
  }
)";

using column = copse::array<std::uint32_t>;

constexpr std::uint64_t gibibyte = std::uint64_t{1} << 30;
constexpr std::uint64_t past_31_bits = (std::uint64_t{1} << 31) + 100'003;
constexpr std::uint64_t past_32_bits = (std::uint64_t{1} << 32) + 100'003;

std::uint32_t key_at(std::uint64_t rank) { return static_cast<std::uint32_t>(rank + rank / 2); }

/// On a context of its own, so that its memory is given back before the next test.
class scale_checks {
 public:
  explicit scale_checks(const copse::context& device = {}) : device_(device) {}

  [[nodiscard]] bool holds(std::uint64_t largest, std::uint64_t total) const {
    return device_.device().max_allocation >= largest && device_.device().memory >= total;
  }

  void many_keys(std::uint64_t count, bool compact) const {
    const copse::sorted_index<std::uint32_t> index(device_, keys(count), {.compact = compact});
    REQUIRE(index.size() == count);
    const std::uint64_t limit = key_at(count) + std::uint64_t{101};
    const column batch = queries(std::min<std::uint64_t>(count, 1 << 26), limit);
    check_answers(index.lower_bound(batch), limit, count, false);
    check_answers(index.find(batch), limit, count, true);

    const std::vector<std::uint32_t> last{key_at(count - 1), key_at(count)};
    CHECK(index.find(last) == std::vector{static_cast<copse::row>(count - 1), copse::npos});
    CHECK(index.count_range({0}, {last[1]})[0] == count);
  }

  template <class Index>
  void many_queries(const column& batch, std::uint64_t key_count, column& answers) const {
    Index(device_, keys(key_count)).find(batch, answers);
    check_answers(answers, limit_for(key_count), key_count, true);
    answers.resize(0);
    answers.resize(batch.size());
  }

  void many_queries(std::uint64_t count, std::uint64_t key_count) const {
    const column batch = queries(count, limit_for(key_count));
    column answers(device_, count);
    many_queries<copse::sorted_index<std::uint32_t>>(batch, key_count, answers);
    many_queries<copse::hash_table<std::uint32_t>>(batch, key_count, answers);
    // The trees are built on the host, and share the code that splits a batch with the others.
    many_queries<copse::btree<std::uint32_t>>(batch, key_count, answers);
  }

  template <class Index>
  void many_matches(std::uint64_t at_least, std::uint64_t width) const {
    const std::uint64_t ranges = at_least / width + 1;
    std::vector<std::uint32_t> low;
    std::vector<std::uint32_t> high;
    std::vector<std::uint64_t> offsets{0};
    for (std::uint64_t first = 0; first < ranges; ++first) {
      low.push_back(key_at(first));
      high.push_back(key_at(first + width - 1));
      offsets.push_back(offsets.back() + width);
    }
    const Index index(device_, keys(ranges + width));
    const copse::array_matches found = index.range(column(device_, low), column(device_, high));
    CHECK(found.offsets.to_vector() == offsets);
    REQUIRE(found.rows.size() == ranges * width);
    check("check_matches", found.rows, width);
  }

 private:
  static std::uint64_t limit_for(std::uint64_t key_count) { return key_at(key_count) + 101U; }

  template <class... Arguments>
  void run(const char* name, Arguments&&... arguments) const {
    copse::kernel(program_, name)(copse::at_least(device_.device().compute_units * 2048),
                                  std::forward<Arguments>(arguments)...);
  }

  [[nodiscard]] column keys(std::uint64_t count) const {
    column made(device_, count);
    run("make_keys", made, count);
    return made;
  }

  [[nodiscard]] column queries(std::uint64_t count, std::uint64_t limit) const {
    column made(device_, count);
    run("make_queries", made, count, limit);
    return made;
  }

  template <class... Arguments>
  void check(const char* name, const column& values, Arguments... arguments) const {
    column totals(device_, 2);
    run(name, values, std::uint64_t{values.size()}, arguments..., totals);
    CHECK(totals.to_vector() == std::vector{0U, static_cast<std::uint32_t>(values.size())});
  }

  void check_answers(const column& answers, std::uint64_t limit, std::uint64_t key_count,
                     bool exact) const {
    check("check_answers", answers, limit, key_count, std::uint32_t{exact});
  }

  copse::context device_;
  copse::program program_{device_, scale_source};
};

}  // namespace

TEST_CASE("the checks for large counts hold on small ones", "[reliability]") {
  const scale_checks small(test_device());
  small.many_keys(5003, false);
  small.many_queries(5003, 1000);
  small.many_matches<copse::sorted_index<std::uint32_t>>(5003, 101);
}

TEST_CASE("an index holds more than 2^31 keys", "[.][large]") {
  const bool compact = GENERATE(true, false);
  const scale_checks large;
  if (!large.holds((compact ? 10 : 18) * gibibyte, (compact ? 32 : 64) * gibibyte)) {
    SKIP("the device has too little memory");
  }
  large.many_keys(past_31_bits, compact);
}

TEST_CASE("an array of bytes grows with zeros past 2^32", "[.][large]") {
  const copse::context device;
  if (device.device().max_allocation < 7 * gibibyte) {
    SKIP("the device has too little memory");
  }
  copse::array<std::uint8_t> bytes(device, past_32_bits);
  const std::vector<std::uint8_t> ones(1001, 1);
  bytes.append(ones);
  bytes.resize(past_32_bits + 1);
  bytes.resize(past_32_bits + ones.size());
  const std::vector<std::uint8_t> copy = bytes.to_vector();
  CHECK(copy[past_32_bits] == 1);
  CHECK(std::ranges::count(copy, 0) == std::ssize(copy) - 1);
}

TEST_CASE("strings total more than 4 GiB", "[.][large]") {
  const copse::context device;
  if (device.device().max_allocation < 6 * gibibyte || device.device().memory < 40 * gibibyte) {
    SKIP("the device has too little memory");
  }
  constexpr std::size_t kinds = 1000;
  constexpr std::size_t length = 1001;
  std::vector<std::string> pool;
  for (std::size_t i = 0; i < kinds; ++i) {
    pool.push_back(std::to_string(1000 + i).append(length - 4, 'x'));
  }
  // Each key is distinct by its number, and the last ones lie past 4 GiB.
  std::vector<copse::row> picks(past_32_bits / length + kinds);
  std::ranges::generate(picks, [next = 0U]() mutable { return next++ % kinds; });
  const auto last = static_cast<copse::row>(picks.size() - 1);
  const copse::strings many = copse::gather(pool, column(device, picks), "");
  REQUIRE(many.characters().size() == picks.size() * length);

  copse::dictionary<copse::row, std::string> seen(device);
  const column numbers = copse::iota(device, picks.size());
  seen.insert(numbers, many);
  CHECK(seen.find({last, last}, {pool[picks[last]], pool[picks[last - 1]]}) ==
        std::vector{last, copse::npos});
  CHECK(copse::gather(seen.keys<1>(), {last}, "")[0] == pool[picks[last]]);
  CHECK((copse::argsort(device, many).to_vector() == copse::argsort(device, picks)));
}

TEST_CASE("a batch holds more than 2^32 queries", "[.][large]") {
  const scale_checks large;
  if (!large.holds(4 * past_32_bits, 40 * gibibyte)) {
    SKIP("the device has too little memory");
  }
  // Enough keys for a GPU to group the queries.
  large.many_queries(past_32_bits, 1 << 24);
}

TEST_CASE("ranges give more than 2^32 matches", "[.][large]") {
  const scale_checks large;
  if (!large.holds(17 * gibibyte, 24 * gibibyte)) {
    SKIP("the device has too little memory");
  }
  large.many_matches<copse::sorted_index<std::uint32_t>>(past_32_bits, 1'000'003);
  large.many_matches<copse::btree<std::uint32_t>>(past_32_bits, 1'000'003);
}
