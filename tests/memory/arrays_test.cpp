#include <algorithm>
#include <array>
#include <cstdint>
#include <iterator>
#include <limits>
#include <list>
#include <optional>
#include <random>
#include <string>
#include <type_traits>
#include <utility>

#include <copse/array.hpp>

#include "driver/strict_driver.hpp"
#include "memory/pool.hpp"
#include "memory/sharing_levels.hpp"
#include "runtime/gate.hpp"
#include "runtime/number_kernels.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

static_assert(!std::is_copy_constructible_v<number_array>);
static_assert(std::is_nothrow_move_constructible_v<number_array>);
static_assert(!std::is_constructible_v<number_array, context, std::vector<std::uint64_t>>);

TEST_CASE("an array is made from a range, a braced list or a count") {
  const context& device = test_device();
  CHECK(array(device, counting(1001)).to_vector() == counting(1001));
  CHECK(number_array(device, std::list{4U, 5U}).to_vector() == numbers{4, 5});
  CHECK(number_array(device, {3}).to_vector() == numbers{3});
  CHECK(number_array(device, 3).to_vector() == numbers{0, 0, 0});
  CHECK(number_array(device, 3).context() == device);
  CHECK_REFUSED(usage_error, number_array(device, -7), "-7");
}

TEST_CASE("an empty array can be read, written, cloned, sliced and given to a kernel") {
  for (const sharing level : all_levels()) {
    number_array none(test_device(), numbers{}, level);
    CHECK(none.empty());
    CHECK(none.read().empty());
    CHECK(none.write().empty());
    CHECK(none.clone().to_vector().empty());
    none.append(none);
    none.resize(0);
    number_kernels(test_device()).add(none.slice(0, 0), 1).wait();
    CHECK(none.to_vector().empty());
  }
}

TEST_CASE("a counted array is zero, also in memory that another array has just released") {
  for (const sharing level : all_levels()) {
    for (const std::size_t count : {1U, 3U, 128U, 129U, 100'001U}) {
      static_cast<void>(array(test_device(), std::vector<std::uint8_t>(count, 0xFF), level));
      const array<std::uint8_t> zeros(test_device(), count, level);
      const auto bytes = zeros.read();
      CHECK(static_cast<std::size_t>(std::ranges::count(bytes, 0)) == count);
    }
  }
}

TEST_CASE("elements may have any size and alignment") {
  using triple = std::array<char, 3>;
  array<triple> odd(test_device(), {triple{'a', 'b', 'c'}});
  odd.resize(2);
  odd.append(triple{'x', 'y', 'z'});
  CHECK(odd.to_vector() == std::vector<triple>{{'a', 'b', 'c'}, {}, {'x', 'y', 'z'}});

  struct alignas(128) line {
    char first;
  };
  const array<line> lines(test_device(), 3);
  CHECK(reinterpret_cast<std::uintptr_t>(lines.read().data()) % alignof(line) == 0);
}

TEST_CASE("an array has copied its source by the time it is made or appended to") {
  numbers source = counting(5000);
  const gate slow(test_device(), gate::briefly);
  slow.hold_queue();
  number_array values(test_device(), source);
  source = counting(5000, 5000);
  values.append(source);
  std::ranges::fill(source, 0);
  CHECK(values.to_vector() == counting(10'000));
}

TEST_CASE("resizing, appending and device work act on an array as on a vector") {
  const number_kernels kernels(test_device());
  for (const sharing level : all_levels()) {
    std::mt19937 random(1);
    number_array values(test_device(), 0, level);
    numbers model;
    for (std::uint32_t step = 1; step <= 300; ++step) {
      const std::size_t count = random() % 700;
      switch (random() % 6) {
        case 0:
          values.resize(count);
          model.resize(count);
          break;
        case 1:
          values.append(counting(count, step));
          std::ranges::copy(counting(count, step), std::back_inserter(model));
          break;
        case 2:
          values.append(step);
          model.push_back(step);
          break;
        case 3:
          values.append(values);
          std::ranges::copy(numbers(model), std::back_inserter(model));
          break;
        case 4:
          kernels.add(values, step);
          std::ranges::for_each(model, [&](std::uint32_t& value) { value += step; });
          break;
        default:
          CAPTURE(level, step);
          REQUIRE(values.to_vector() == model);
          REQUIRE(values.bytes() >= model.size() * sizeof(model[0]));
      }
    }
  }
}

TEST_CASE("an array grows geometrically") {
  number_array values(test_device());
  const numbers piece = counting(100);
  int moves = 0;
  for (int i = 0; i < 1000; ++i) {
    const std::size_t before = values.bytes();
    values.append(piece);
    moves += values.bytes() != before ? 1 : 0;
  }
  CHECK(moves <= 25);
  CHECK(values.bytes() <= 2 * values.size() * sizeof(piece[0]));
}

TEST_CASE("a clone holds the results of earlier work, and is independent") {
  const number_kernels kernels(test_device());
  for (const sharing level : all_levels()) {
    number_array values(test_device(), counting(50), level);
    const gate slow(test_device(), gate::briefly);
    kernels.add(values, 1, slow.opened());
    const number_array copy = values.clone();
    CHECK(copy.read()[49] == 50);
    kernels.add(values, 1);
    CHECK(values.to_vector() == counting(50, 2));
    CHECK(copy.to_vector() == counting(50, 1));
  }
}

TEST_CASE("an array that was moved from is empty, refuses use, and can be assigned to") {
  number_array from(test_device(), counting(4));
  const number_array to = std::move(from);
  CHECK(to.to_vector() == counting(4));
  // NOLINTBEGIN(bugprone-use-after-move)
  CHECK(from.empty());
  CHECK(from.bytes() == 0);
  CHECK_REFUSED(usage_error, from.read(), "moved");
  CHECK_REFUSED(usage_error, from.resize(1), "moved");
  CHECK_REFUSED(usage_error, from.clone(), "moved");
  CHECK_REFUSED(usage_error, number_kernels(test_device()).add(from, 1), "moved");
  // NOLINTEND(bugprone-use-after-move)
  from = to.clone();
  CHECK(from.to_vector() == counting(4));
}

TEST_CASE("a kernel sees a slice from its first element") {
  const number_kernels kernels(test_device());
  number_array values(test_device(), counting(6));
  kernels.add(values.slice(1, 2), 10);
  kernels.add(values.slice(6, 0), 10);
  CHECK(values.to_vector() == numbers{0, 11, 12, 3, 4, 5});
  kernels.copy(std::as_const(values).slice(1, 2), values.slice(4, 2));
  CHECK(values.to_vector() == numbers{0, 11, 12, 3, 11, 12});
}

TEST_CASE("a slice follows its array's growth, and is refused once it no longer fits") {
  const number_kernels kernels(test_device());
  number_array values(test_device(), counting(40));
  const auto tail = values.slice(38, 2);
  values.resize(10'000);
  kernels.add(tail, 100);
  CHECK(values.read()[39] == 139);
  values.resize(39);
  CHECK_REFUSED(usage_error, kernels.add(tail, 1), "38", "39");
}

TEST_CASE("a range that leaves the array is refused, also if its end overflows") {
  constexpr std::size_t most = std::numeric_limits<std::size_t>::max();
  number_array values(test_device(), 77);
  CHECK_REFUSED(usage_error, values.slice(60, 18), "60", "18", "77");
  CHECK_REFUSED(usage_error, values.read(78, 0), "78", "77");
  CHECK_REFUSED(usage_error, values.write(2, most), std::to_string(most), "77");
  CHECK_REFUSED(usage_error, values.read(most, 2), std::to_string(most), "77");
}

TEST_CASE("too large an array is out of memory, with both sizes, and nothing changes") {
  const context& device = test_device();
  const std::size_t limit = device.device().max_allocation;
  constexpr std::size_t half = std::numeric_limits<std::size_t>::max() / 2;
  const std::string limit_text = std::to_string(limit);
  CHECK_REFUSED(out_of_memory, array<char>(device, limit + 1), std::to_string(limit + 1),
                limit_text);
  CHECK_REFUSED(out_of_memory, array<char>(device, half), std::to_string(half), limit_text);
  CHECK_REFUSED(out_of_memory, array<double>(device, half), std::to_string(half), limit_text);
  // In bytes, this count wraps round to 4.
  CHECK_REFUSED(out_of_memory, number_array(device, half + 2), limit_text);

  number_array values(device, counting(9));
  CHECK_REFUSED(out_of_memory, values.resize(limit / 4 + 1), limit_text);
  CHECK_REFUSED(out_of_memory, values.resize(half + 2), limit_text);
  CHECK(values.to_vector() == counting(9));
}

TEST_CASE("destroying, replacing or growing an array does not disturb the kernels that use it") {
  const number_kernels kernels(test_device());
  for (const sharing level : all_levels()) {
    number_array results(test_device(), 3000, level);
    number_array grown(test_device(), counting(1000, 2000), level);
    number_array replaced(test_device(), counting(1000, 1000), level);
    std::optional<number_array> destroyed(std::in_place, test_device(), counting(1000), level);

    const gate slow(test_device(), gate::briefly);
    slow.hold_queue();
    kernels.copy(*destroyed, results.slice(0, 1000));
    kernels.copy(replaced, results.slice(1000, 1000));
    kernels.copy(grown, results.slice(2000, 1000));
    destroyed.reset();
    replaced = number_array(test_device(), 1000, level);
    grown.resize(100'000);
    number_array successor(test_device(), 1000, level);
    std::ranges::fill(successor.write(), 7);
    CHECK(results.to_vector() == counting(3000));
  }
}

TEST_CASE("more arrays than the pool keeps are released safely with work in flight") {
  const number_kernels kernels(test_device());
  number_array results(test_device(), 200);
  std::vector<number_array> sources;
  sources.reserve(results.size());
  for (std::uint32_t i = 0; i < results.size(); ++i) {
    sources.emplace_back(test_device(), numbers{i});
  }
  const gate slow(test_device(), 5 * gate::briefly);
  slow.hold_queue();
  for (std::size_t i = 0; i < sources.size(); ++i) {
    kernels.copy(sources[i], results.slice(i, 1));
  }
  sources.clear();
  CHECK(results.to_vector() == counting(200));
}

TEST_CASE("released memory is used again, up to a bound, and freed with its context") {
  const device_info info = test_device().device();
  const auto blocks = [] { return strict::held().allocations + strict::held().buffers; };
  const std::size_t before = blocks();
  {
    const context device(info);
    for (std::size_t count = 100'001; count < 100'010; ++count) {
      static_cast<void>(number_array(device, count));
      CHECK(blocks() == before + 1);
    }
    std::vector<number_array> many;
    while (many.size() < 200) {
      many.emplace_back(device, 1);
    }
    many.clear();
    detail::pool_of(device).free_surplus();
    CHECK(blocks() == before + 128);
  }
  CHECK(blocks() == before);
}

TEST_CASE("a sharing level that the device lacks is refused by name") {
  device_info lesser = test_device().device();
  lesser.svm_atomics = false;
  CHECK_REFUSED(no_device, number_array(context(lesser), 1, sharing::atomic), lesser.name,
                "atomics");
  lesser.fine_grained_svm = false;
  CHECK_REFUSED(no_device, number_array(context(lesser), 0, sharing::fine), lesser.name,
                "fine-grained");
}

}  // namespace
}  // namespace copse::test
