// Building Copse's containers from shuffled keys in host memory.

#include <algorithm>
#include <optional>
#include <vector>

#include "dispatch.hpp"
#include "runners.hpp"
#include "sampling.hpp"

namespace bench {

measurement run_build(fixture& shared, const scenario& task) {
  const std::vector<u32>& keys = shared.data<u32>(task).shuffled_keys();
  // Enough to load the programs that a build uses, and too few to leave it memory to reuse.
  std::vector<u32> few(std::min<std::size_t>(keys.size() / 16, std::size_t{1} << 16));
  std::copy_n(keys.begin(), few.size(), few.begin());

  return with_builder<u32>(task.who, [&](const auto& build) {
    std::optional<decltype(build(shared.device(), keys))> index;
    const auto timed_build = [&] {
      index.reset();
      // A context keeps freed memory, so only a new one has to allocate.
      const copse::context device(shared.device().device());
      build(device, few).context().wait();
      return seconds_of([&] {
        index.emplace(build(device, keys));
        device.wait();
      });
    };
    measurement result{time_cold_calls(timed_build), keys.size()};
    result.bytes = index->bytes();
    result.keys = index->size();
    expect_entries(*index, keys);
    return result;
  });
}

}  // namespace bench
