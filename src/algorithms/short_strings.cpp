#include "algorithms/short_strings.hpp"

#include "column/device_column.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {
namespace {

// The eighth byte has the bit that marks the end.
constexpr std::uint64_t most_short_bytes = 7;
// Fewer strings are numbered in less time than the two launches take.
constexpr std::size_t least_short_strings = std::size_t{1} << 18;

library_program short_string_kernels(const context& device) {
  return {device, {"algorithms/short_strings.cl"}};
}

std::uint64_t length_bound(const column_state& own) {
  if (own.host) {
    own.host->check(own.device);
    return own.host->lengths().bound();
  }
  const region bound = region::zeroed(own.device, 1, sizeof(std::uint32_t));
  short_string_kernels(own.device)["bound_lengths"](
      at_least(own.size), on_device(own.device, own.on_device.values).elements, own.size, bound);
  return bound.element<std::uint32_t>();
}

}  // namespace

unsigned bits_of_short_strings(const column& strings) {
  if (strings.size() < least_short_strings) {
    return 0;
  }
  const std::uint64_t bound = length_bound(state_of(strings));
  return bound <= most_short_bytes ? static_cast<unsigned>(8 * bound + 1) : 0;
}

shared_column short_strings_as_words(const context& device, const typed_column& strings) {
  const device_column text = on_device(device, strings);
  shared_column words = new_column(device, text.size, {scalar::u64});
  short_string_kernels(device)["strings_as_words"](at_least(text.size), text.characters,
                                                   text.elements, text.size, words.memory(device));
  return words;
}

}  // namespace copse::detail
