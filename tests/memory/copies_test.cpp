// Copies between the host's heap and the device.

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

#include <copse/copse.hpp>

#include "harness/catch.hpp"
#include "harness/test_device.hpp"
#include "memory/copy_crew.hpp"
#include "memory/delivery.hpp"
#include "runtime/number_kernels.hpp"

namespace copse::test {
namespace {

TEST_CASE("copies in pieces keep every byte, at the seams of pieces and of pages") {
  const scoped_tuning tuned;
  tuned->search_host_memory = false;
  tuned->staging_bytes = 200'000;
  std::mt19937 random(5);
  std::vector<std::uint8_t> bytes(7'000'001);
  std::ranges::generate(bytes, [&] { return static_cast<std::uint8_t>(random()); });
  for (const long size : {0L, 1L, 65'537L, 199'999L, 200'000L, 800'000L, 800'001L, 7'000'000L}) {
    CAPTURE(size);
    const std::vector<std::uint8_t> whole(bytes.begin(), bytes.begin() + 1 + size);
    array<std::uint8_t> copy(test_device(), {bytes[0]});
    copy.append(std::span(whole).subspan(1));
    CHECK((copy.to_vector() == whole));
    CHECK(std::ranges::equal(copy.read(), whole));
    CHECK((copy.to_vector() == whole));
  }
}

TEST_CASE("a crew finishes the copies that it is asked to, however many are queued") {
  constexpr std::size_t copies = 30;
  constexpr std::size_t each = 50'001;
  const numbers source = counting(copies * each);
  numbers target(source.size());
  const std::size_t bytes = each * sizeof(source[0]);
  detail::copy_crew::run(
      test_device(), copies * bytes, GENERATE(false, true), [&](detail::copy_crew& crew) {
        const detail::copy_crew::finisher finisher(crew);
        for (std::size_t number = 0; number < copies; ++number) {
          crew.stage(&target[number * each], &source[number * each], bytes);
        }
        crew.finish(copies - 2);
        CHECK(std::equal(source.begin(), source.end() - 2 * each, target.begin()));
      });
  CHECK((target == source));
}

TEST_CASE("stores that go past the cache give the same bytes, at any alignment and length") {
  using detail::delivery;
  const std::vector<row> rows{7, npos, 0x80000000, npos - 1, 0, npos, 5, 6, 1, npos, 2};
  const auto* source = reinterpret_cast<const std::byte*>(rows.data());
  for (const delivery form : {delivery::as_they_are, delivery::widened}) {
    const std::size_t step = form == delivery::widened ? sizeof(row) : 1;
    for (std::size_t first = 0; first < 16; first += detail::delivered_bytes(step, form)) {
      for (std::size_t bytes = 0; bytes <= rows.size() * sizeof(row); bytes += step) {
        std::vector<std::byte> plain(128, std::byte{9});
        std::vector<std::byte> uncached = plain;
        detail::deliver(&plain[first], source, bytes, form);
        detail::deliver_uncached(&uncached[first], source, bytes, form);
        REQUIRE((uncached == plain));
      }
    }
  }
}

TEST_CASE("to_vector shows what a live write guard has written") {
  number_array values(test_device(), counting(3));
  const auto writing = values.write(1, 1);
  writing[0] = 7;
  CHECK(values.to_vector() == numbers{0, 7, 2});
}

TEST_CASE("to_vector and gather take elements that cannot be made empty, or assigned") {
  struct alignas(32) sealed {
    explicit sealed(int given) : value(given) {}
    const int value;
  };
  const array<sealed> values(test_device(), {sealed(4), sealed(5)});
  CHECK(values.to_vector().at(1).value == 5);
  CHECK(gather(values, {1, npos}, sealed(6)).at(1).value == 6);
  CHECK(array<bool>(test_device(), {true, false}).to_vector() == std::vector{true, false});
}

TEST_CASE("a returned vector is an ordinary one") {
  numbers values = number_array(test_device(), counting(2'000'000)).to_vector();
  values.push_back(2'000'000);
  CHECK((values == counting(2'000'001)));
}

}  // namespace
}  // namespace copse::test
