#include <algorithm>
#include <future>
#include <optional>
#include <random>
#include <ranges>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <copse/array.hpp>

#include "driver/strict_driver.hpp"
#include "memory/sharing_levels.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

using reader = guard<const std::uint32_t>;
using writer = guard<std::uint32_t>;

static_assert(std::ranges::contiguous_range<reader> && !std::ranges::borrowed_range<reader>);
static_assert(std::is_convertible_v<writer&, std::span<std::uint32_t>>);
static_assert(std::is_convertible_v<const reader&, std::span<const std::uint32_t>>);
static_assert(!std::is_convertible_v<reader&, std::span<std::uint32_t>>);
static_assert(!std::is_convertible_v<reader, std::span<const std::uint32_t>>);
static_assert(!std::is_convertible_v<writer, std::span<const std::uint32_t>>);
static_assert(!std::is_convertible_v<writer, std::span<std::uint32_t>>);

numbers content_of(std::span<const std::uint32_t> elements) {
  return {elements.begin(), elements.end()};
}

TEST_CASE("host and device see each other's writes, in turn") {
  const number_kernels kernels(test_device());
  for (const sharing level : checked_levels()) {
    number_array values(test_device(), counting(5000), level);
    for (std::uint32_t round = 1; round <= 3; ++round) {
      for (std::uint32_t& value : values.write()) {
        value += 10;
      }
      kernels.add(values, 1);
      const auto seen = values.read();
      CHECK(content_of(seen) == counting(5000, 11 * round));
    }
  }
}

TEST_CASE("a guard waits for the kernels that write or read its array") {
  const number_kernels kernels(test_device());
  for (const sharing level : checked_levels()) {
    number_array values(test_device(), counting(10), level);
    number_array copied(test_device(), 10, level);
    const gate before_writer(test_device(), gate::briefly);
    kernels.add(values, 1, before_writer.opened());
    const auto seen = values.read();
    CHECK(seen[9] == 10);

    const gate before_reader(test_device(), gate::briefly);
    before_reader.hold_queue();
    kernels.copy(values, copied);
    values.write(9, 1)[0] = 99;
    CHECK(copied.to_vector() == counting(10, 1));
    CHECK(seen[9] == 99);
  }
}

TEST_CASE("a partial guard spans its range, and leaves the rest as the device wrote it") {
  const number_kernels kernels(test_device());
  number_array values(test_device(), counting(6));
  kernels.add(values, 10);
  {
    const auto middle = values.write(2, 3);
    CHECK(content_of(middle) == numbers{12, 13, 14});
    middle[1] = 0;
  }
  CHECK(kernels.seen_in(values) == numbers{10, 11, 12, 0, 14, 15});
  CHECK(values.read(6, 0).empty());
}

TEST_CASE("under a write guard the device may do nothing with the array") {
  const number_kernels kernels(test_device());
  for (const sharing level : checked_levels()) {
    number_array values(test_device(), counting(8), level);
    number_array other(test_device(), 8);
    {
      const auto writing = values.write(0, 1);
      CHECK_REFUSED(usage_error, kernels.add(values, 1), "'add'", "'values'", "write()");
      CHECK_REFUSED(usage_error, kernels.copy(values, other), "'copy'", "'from'", "write()");
      CHECK_REFUSED(usage_error, kernels.add(values.slice(4, 4), 1), "write()");
      CHECK_REFUSED(usage_error, values.resize(2), "guard");
      CHECK_REFUSED(usage_error, values.append(1U), "guard");
      CHECK_REFUSED(usage_error, values.clone(), "guard");
      CHECK_REFUSED(usage_error, other.append(values), "guard");
      CHECK(values.to_vector() == counting(8));
    }
    CHECK(other.to_vector() == numbers(8));
    kernels.add(values, 1);
    CHECK(values.to_vector() == counting(8, 1));
  }
}

TEST_CASE("an empty array gives its vector under a write guard, as any other does") {
  number_array values(test_device());
  const auto writing = values.write();
  CHECK(values.to_vector().empty());
}

TEST_CASE("under a read guard the device may read the array, but not write it") {
  const number_kernels kernels(test_device());
  for (const sharing level : checked_levels()) {
    number_array values(test_device(), counting(8), level);
    const auto reading = values.read(0, 1);
    CHECK(kernels.seen_in(values) == counting(8));
    CHECK(values.clone().to_vector() == counting(8));
    CHECK_REFUSED(usage_error, kernels.add(values, 1), "'add'", "'values'", "read()");
    CHECK_REFUSED(usage_error, kernels.add(values.slice(4, 4), 1), "read()");
    CHECK_REFUSED(usage_error, values.resize(2), "guard");
    CHECK_REFUSED(usage_error, values.resize(9000), "guard");
    CHECK_REFUSED(usage_error, values.append(reading), "guard");
    CHECK(values.to_vector() == counting(8));
  }
}

TEST_CASE("guards may nest and overlap, and end in any order") {
  const number_kernels kernels(test_device());
  for (const sharing level : checked_levels()) {
    std::mt19937 random(2);
    numbers model = counting(3000);
    number_array values(test_device(), model, level);
    struct slot {
      std::optional<reader> reading;
      std::optional<writer> writing;
      std::size_t first = 0;
    };
    std::array<slot, 3> slots;
    for (std::uint32_t step = 1; step <= 400; ++step) {
      CAPTURE(level, step);
      slot& chosen = slots[random() % slots.size()];
      const std::size_t first = random() % model.size();
      const std::size_t count = random() % (model.size() - first + 1);
      const auto action = random() % 4;
      chosen = action == 0   ? slot{values.read(first, count), {}, first}
               : action == 1 ? slot{{}, values.write(first, count), first}
                             : slot{};

      bool written = false;
      bool read = false;
      for (const slot& open : slots) {
        const auto expected = model.begin() + static_cast<std::ptrdiff_t>(open.first);
        if (open.reading) {
          read = true;
          REQUIRE(std::equal(open.reading->begin(), open.reading->end(), expected));
        } else if (open.writing) {
          written = true;
          REQUIRE(std::equal(open.writing->begin(), open.writing->end(), expected));
          std::iota(open.writing->begin(), open.writing->end(), step);
          std::ranges::copy(*open.writing, expected);
        }
      }
      if (!written) {
        REQUIRE(kernels.seen_in(values) == model);
      }
      if (!written && !read) {
        kernels.add(values, step);
        std::ranges::for_each(model, [&](std::uint32_t& value) { value += step; });
      }
    }
  }
}

TEST_CASE("guards that have ended leave no maps for later ones to go through") {
  number_array values(test_device(), counting(1000));
  const auto lasting = values.read(0, 1);
  const strict::map_counts before = strict::svm_maps();
  for (std::uint32_t position = 1; position < 200; ++position) {
    values.write(position, 1)[0] = 0;
    REQUIRE(values.read(position, 2)[0] == 0);
  }
  CHECK(strict::svm_maps().open == before.open);
  CHECK(strict::svm_maps().made <= before.made + 400);
}

TEST_CASE("a small guard leaves the maps of guards elsewhere alone") {
  number_array values(test_device(), counting(1000));
  std::vector<reader> others;
  for (std::size_t position = 0; position < 100; ++position) {
    others.push_back(values.read(position, 1));
  }
  const std::size_t before = strict::svm_maps().made;
  values.write(500, 1)[0] = 7;
  CHECK(strict::svm_maps().made <= before + 2);
  CHECK(others[99][0] == 99);
  CHECK(values.to_vector()[500] == 7);
}

TEST_CASE("a guard moves, and assigning to one ends what it held") {
  const number_kernels kernels(test_device());
  number_array first(test_device(), counting(2));
  number_array second(test_device(), counting(3));
  writer from = first.write();
  writer to = std::move(from);
  CHECK(from.empty());  // NOLINT(bugprone-use-after-move)
  to[0] = 5;
  CHECK_REFUSED(usage_error, kernels.add(first, 1), "guard");

  to = second.write();
  CHECK(kernels.seen_in(first) == numbers{5, 1});
  CHECK_REFUSED(usage_error, kernels.add(second, 1), "guard");
}

TEST_CASE("a guard keeps its memory to itself after its array is gone") {
  for (const sharing level : all_levels()) {
    const reader reading = number_array(test_device(), counting(1000), level).read();
    const writer writing = number_array(test_device(), counting(1000, 1), level).write();
    const number_array successor(test_device(), counting(1000, 7), level);
    writing[0] = 0;
    CHECK(content_of(reading) == counting(1000));
    CHECK(writing[999] == 1000);
    CHECK(successor.to_vector() == counting(1000, 7));
  }
}

TEST_CASE("many threads read one array at once, on the host and on the device") {
  const number_kernels kernels(test_device());
  const number_array values(test_device(), counting(4000));
  const auto mistakes_from = [&](std::uint32_t first) {
    int mistakes = 0;
    for (std::uint32_t round = 0; round < 40; ++round) {
      const auto part = values.read(first + round, 2000);
      mistakes += kernels.seen_in(values) == counting(4000) ? 0 : 1;
      mistakes += content_of(part) == counting(2000, first + round) ? 0 : 1;
    }
    return mistakes;
  };
  std::vector<std::future<int>> threads;
  for (const std::uint32_t first : {0U, 500U, 1000U, 1500U}) {
    threads.push_back(std::async(std::launch::async, mistakes_from, first));
  }
  for (auto& thread : threads) {
    CHECK(thread.get() == 0);
  }
}

TEST_CASE("guards on atomic memory neither wait nor keep the device out") {
  if (!test_device().device().svm_atomics) {
    SKIP("the device has no SVM atomics");
  }
  const number_kernels kernels(test_device());
  number_array values(test_device(), counting(4), sharing::atomic);
  gate held(test_device());
  const event added = kernels.add(values, 10, held.opened());
  const auto writing = values.write();
  CHECK_FALSE(added.done());
  writing[0] = 5;
  held.open();
  kernels.add(values, 100).wait();
  CHECK(content_of(writing) == numbers{115, 111, 112, 113});
}

}  // namespace
}  // namespace copse::test
