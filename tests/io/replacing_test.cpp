#include <atomic>
#include <cstddef>
#include <future>
#include <vector>

#include "harness/catch.hpp"
#include "harness/scratch_folder.hpp"
#include "io/entry_file.hpp"

namespace copse::test {
namespace {

TEST_CASE("a load during saves gets one whole file") {
  const scratch_folder folder;
  const detail::key_type type{detail::scalar::u32};
  const auto save = [&](std::size_t count) {
    detail::write_entries(folder / "f", type, {count, std::vector<std::byte>(4 * count), {}});
  };
  save(1);
  std::atomic<bool> saving = true;
  auto loads = std::async(std::launch::async, [&] {
    bool whole = true;
    do {
      const detail::saved_entries found = detail::read_entries(folder / "f", type);
      whole = whole && (found.size == 1 || found.size == 2) && found.keys.size() == 4 * found.size;
    } while (saving);
    return whole;
  });
  CHECK_NOTHROW([&] {
    for (std::size_t round = 0; round < 300; ++round) {
      save(1 + round % 2);
    }
  }());
  saving = false;
  CHECK(loads.get());
}

}  // namespace
}  // namespace copse::test
