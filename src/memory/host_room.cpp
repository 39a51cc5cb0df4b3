#include "memory/host_room.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>

namespace copse::detail {
namespace {

using std::filesystem::path;

constexpr std::uint64_t kibibyte = 1024;

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) {
  return limit - std::min(limit, used);
}

/// A file of lines such as "MemAvailable: 123 kB", or of one number.
class number_file {
 public:
  explicit number_file(const path& file) {
    std::ifstream in(file);
    for (std::string line; std::getline(in, line);) {
      text_ += '\n' + line;
    }
  }

  /// The last number on the line that starts so.
  [[nodiscard]] std::uint64_t at(std::string_view start, std::uint64_t otherwise = 0) const {
    const std::size_t line = text_.find('\n' + std::string(start));
    if (line == std::string::npos) {
      return otherwise;
    }
    std::istringstream words(text_.substr(line, text_.find('\n', line + 1) - line));
    for (std::string word; words >> word;) {
      if (word.find_first_not_of("0123456789") == std::string::npos) {
        otherwise = std::strtoull(word.c_str(), nullptr, 10);
      }
    }
    return otherwise;
  }

 private:
  std::string text_;
};

/// No machine has this much, and a sum of a few does not overflow.
constexpr std::uint64_t no_limit = std::uint64_t{1} << 60;

std::uint64_t left_under(const path& limit, const path& usage, std::uint64_t caches = 0) {
  return left_of(std::min(no_limit, number_file(limit).at("", no_limit)),
                 left_of(number_file(usage).at(""), caches));
}

std::uint64_t room_in_cgroup(const path& group, bool first_version, std::uint64_t free_swap) {
  const number_file stat(group / "memory.stat");
  if (first_version) {
    const std::uint64_t caches = stat.at("total_active_file ") + stat.at("total_inactive_file ");
    return std::min(
        left_under(group / "memory.limit_in_bytes", group / "memory.usage_in_bytes", caches) +
            free_swap,
        left_under(group / "memory.memsw.limit_in_bytes", group / "memory.memsw.usage_in_bytes",
                   caches));
  }
  const std::uint64_t caches =
      stat.at("active_file ") + stat.at("inactive_file ") + stat.at("slab_reclaimable ");
  return left_under(group / "memory.max", group / "memory.current", caches) +
         std::min(free_swap, left_under(group / "memory.swap.max", group / "memory.swap.current"));
}

}  // namespace

std::uint64_t host_room(const path& root) {
  const number_file machine(root / "proc/meminfo");
  const std::uint64_t free_swap = machine.at("SwapFree:") * kibibyte;
  // Linux does not count the cache of ZFS as available, though it shrinks on demand.
  std::uint64_t room = machine.at("MemAvailable:", no_limit / kibibyte) * kibibyte + free_swap +
                       number_file(root / "proc/spl/kstat/zfs/arcstats").at("size ");
  std::ifstream groups(root / "proc/self/cgroup");
  for (std::string number, controllers, name; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, name);) {
    if (!controllers.empty() && controllers != "memory") {
      continue;
    }
    // Every group above limits this one too. A container may see its own group as the top.
    path group = root / "sys/fs/cgroup" / controllers;
    for (const path& part : path(name)) {
      group /= part.relative_path();
      room = std::min(room, room_in_cgroup(group, !controllers.empty(), free_swap));
    }
  }
  return room < no_limit / 2 ? room : unlimited_room;
}

std::uint64_t address_room() {
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
    return unlimited_room;
  }
  return left_of(limit.rlim_cur, number_file("/proc/self/status").at("VmSize:") * kibibyte);
}

}  // namespace copse::detail
