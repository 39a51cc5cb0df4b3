#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

#include <copse/detail/opencl.hpp>

namespace copse::test::strict {

/// A vector clock: for each in-order queue, its last command that is included. Rules are judged by
/// what the calls guarantee, so a breach is caught even if the device happened to be quick.
class moment {
 public:
  void include(cl_command_queue queue, std::uint64_t command) {
    std::uint64_t& last = last_[queue];
    last = std::max(last, command);
  }

  void include(const moment& other) {
    for (const auto& [queue, command] : other.last_) {
      include(queue, command);
    }
  }

  /// Whether each of its commands is included in `one` or in `another`.
  [[nodiscard]] bool within(const moment& one, const moment& another = {}) const {
    return std::ranges::all_of(last_, [&](const auto& entry) {
      return entry.second <= std::max(one.last_of(entry.first), another.last_of(entry.first));
    });
  }

 private:
  [[nodiscard]] std::uint64_t last_of(cl_command_queue queue) const {
    const auto found = last_.find(queue);
    return found == last_.end() ? 0 : found->second;
  }

  std::map<cl_command_queue, std::uint64_t> last_;
};

}  // namespace copse::test::strict
