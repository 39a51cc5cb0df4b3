#include <array>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <sys/stat.h>

#include "harness/catch.hpp"
#include "harness/scoped_variable.hpp"
#include "harness/scratch_folder.hpp"
#include "launch/disk_cache.hpp"

namespace copse::test {
namespace {

TEST_CASE("a cache entry is stored anew even if the old one is read-only and has hard links") {
  const scratch_folder caches;
  const scoped_variable variable("XDG_CACHE_HOME", caches.path().string());
  detail::store_binary("key", {"stale", {}});
  const std::filesystem::path entry = *std::filesystem::directory_iterator(caches / "copse");
  std::filesystem::create_hard_link(entry, caches / "backup");
  std::filesystem::permissions(entry, std::filesystem::perms::owner_read);
  detail::store_binary("key", {"fresh", {}});
  CHECK(detail::load_binary("key").value_or(detail::cached_binary()).binary == "fresh");
}

TEST_CASE("a full cache drops the entries that were used longest ago, and no other files") {
  namespace fs = std::filesystem;
  const scratch_folder caches;
  const scoped_variable variable("XDG_CACHE_HOME", caches.path().string());
  const auto last_used = [](const fs::path& file, std::time_t time) {
    const std::array<timespec, 2> times{{{time, 0}, {time, 0}}};
    REQUIRE(utimensat(AT_FDCWD, file.c_str(), times.data(), 0) == 0);
  };
  detail::store_binary("oldest", {"used again", {}});
  last_used(*fs::directory_iterator(caches / "copse"), 1000);
  std::time_t time = 2000;
  for (const char* name : {"notes.txt", "older.bin", "newer.bin"}) {
    const fs::path file = caches / "copse" / name;
    std::ofstream(file).close();
    fs::resize_file(file, detail::max_cache_bytes / 2);  // It takes no room on the disk.
    last_used(file, time += 1000);
  }
  CHECK(detail::load_binary("oldest"));
  detail::store_binary("new", {"binary", {}});
  CHECK((detail::load_binary("oldest") && detail::load_binary("new")));
  CHECK_FALSE(fs::exists(caches / "copse/older.bin"));
  CHECK((fs::exists(caches / "copse/newer.bin") && fs::exists(caches / "copse/notes.txt")));
}

}  // namespace
}  // namespace copse::test
