#include <filesystem>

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

}  // namespace
}  // namespace copse::test
