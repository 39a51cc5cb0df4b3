// A process under `ulimit -v`.

#include <sys/resource.h>
#include <unistd.h>

#include <cstddef>
#include <fstream>
#include <new>

#include "harness/catch.hpp"
#include "harness/child_test.hpp"
#include "harness/test_device.hpp"
#include "reliability/workload.hpp"

using namespace copse::test;
using namespace copse::test::workload;

// Only a sanitizer's runtime defines this.
extern "C" [[gnu::weak]] void
__sanitizer_print_stack_trace();  // NOLINT(*-reserved-identifier,*-naming)

namespace {

/// Lets the address space grow by only so much, until the end of the scope.
class scoped_address_room {
 public:
  explicit scoped_address_room(std::size_t bytes) {
    std::size_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    REQUIRE(getrlimit(RLIMIT_AS, &saved_) == 0);
    const rlimit small{pages * static_cast<std::size_t>(getpagesize()) + bytes, saved_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &small) == 0);
  }
  scoped_address_room(const scoped_address_room&) = delete;
  scoped_address_room& operator=(const scoped_address_room&) = delete;
  ~scoped_address_room() { setrlimit(RLIMIT_AS, &saved_); }

 private:
  rlimit saved_{};
};

template <class Index>
void check_builds_with_little_room(const keys& given) {
  const copse::context device(test_device().device());
  // The driver's compiler cannot survive a lack of memory, so it does its work first.
  REQUIRE(Index(device, given).size() == given.size());
  device.wait();
  std::size_t refused = 0;
  for (std::size_t copies = 1; copies <= 4; ++copies) {
    // Makes the context free the blocks that it keeps.
    {
      const scoped_address_room none(0);
      CHECK_THROWS(copse::array<char>(device, device.device().max_allocation));
    }
    try {
      const scoped_address_room room(copies * given.size() * sizeof(key));
      const Index built(device, given);
      device.wait();
    } catch (const copse::out_of_memory&) {
      ++refused;
    } catch (const std::bad_alloc&) {
      ++refused;
    }
  }
  CHECK(refused != 0);
  CHECK(Index(device, scattered(0, 10)).size() == 10);
}

}  // namespace

TEST_CASE("child that builds with little address space", "[.child]") {
  // Blocks of over 64 MiB cannot come from the room that malloc has reserved for a thread.
  const keys given = scattered(0, 17'000'000);
  check_builds_with_little_room<copse::sorted_index<key>>(given);
  check_builds_with_little_room<copse::hash_table<key>>(given);
}

TEST_CASE("a build that exceeds the address space throws, and does not abort", "[reliability]") {
  if (test_device().device().kind != copse::device_kind::cpu ||
      &__sanitizer_print_stack_trace != nullptr) {
    SKIP("GPUs' drivers and sanitizers reserve address space of their own");
  }
  const child_test::outcome ended =
      child_test("child that builds with little address space").wait();
  INFO(ended.output);
  CHECK(ended.status == 0);
  CHECK_THAT(ended.output, ContainsSubstring("All tests passed"));
}
