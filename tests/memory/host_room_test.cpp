#include "memory/host_room.hpp"

#include <copse/detail/host_result.hpp>

#include "harness/catch.hpp"
#include "harness/fake_root.hpp"
#include "harness/test_device.hpp"
#include "runtime/refusal.hpp"

namespace copse::test {
namespace {

using detail::host_room;

TEST_CASE("the host's room is its available memory, its swap and the cache of ZFS") {
  const fake_root root;
  CHECK(host_room(root.path()) == detail::unlimited_room);
  root.write("proc/meminfo", "MemFree: 1 kB\nMemAvailable:   100 kB\nSwapFree: 20 kB\n");
  CHECK(host_room(root.path()) == 120UL * 1024);
  root.write("proc/spl/kstat/zfs/arcstats", "hdr_size 4 9\nsize     4    500\n");
  CHECK(host_room(root.path()) == 120UL * 1024 + 500);
}

TEST_CASE("the tightest cgroup limits the host's room, but its caches do not") {
  const fake_root root;
  root.write("proc/meminfo", "MemAvailable: 1000 kB\nSwapFree: 1 kB\n");
  root.write("proc/self/cgroup", "0::/jobs/mine\n");
  root.write("sys/fs/cgroup/jobs/mine/memory.max", "max\n");
  root.write("sys/fs/cgroup/jobs/mine/memory.current", "600\n");
  CHECK(host_room(root.path()) == 1001UL * 1024);
  root.write("sys/fs/cgroup/jobs/memory.max", "5000\n");
  root.write("sys/fs/cgroup/jobs/memory.current", "3000\n");
  root.write("sys/fs/cgroup/jobs/memory.stat", "file 999\ninactive_file 300\nactive_file 40\n");
  CHECK(host_room(root.path()) == 2340 + 1024);
  root.write("sys/fs/cgroup/jobs/memory.swap.max", "0\n");
  CHECK(host_room(root.path()) == 2340);
}

TEST_CASE("a container's cgroup of the first version limits the host's room") {
  const fake_root root;
  root.write("proc/meminfo", "MemAvailable: 1000 kB\nSwapFree: 1 kB\n");
  root.write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/unseen\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  CHECK(host_room(root.path()) == 1001UL * 1024);
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "3000\n");
  root.write("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 300\n");
  CHECK(host_room(root.path()) == 2300 + 1024);
  root.write("sys/fs/cgroup/memory/memory.memsw.limit_in_bytes", "5100\n");
  root.write("sys/fs/cgroup/memory/memory.memsw.usage_in_bytes", "3000\n");
  CHECK(host_room(root.path()) == 2400);
}

TEST_CASE("a result that the host cannot hold is refused before its pages are touched") {
  CHECK_REFUSED(out_of_memory, detail::provide_pages(test_device(), nullptr, std::size_t{1} << 50),
                "1125899.9 GB of the host's memory");
}

}  // namespace
}  // namespace copse::test
