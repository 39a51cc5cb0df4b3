#include "algorithms/masks.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>

#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "column/output_place.hpp"
#include "launch/library_program.hpp"
#include "launch/work_group.hpp"
#include "memory/copy_crew.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/context_state.hpp"
#include "runtime/key_type.hpp"
#include "runtime/worker_pool.hpp"

namespace copse::detail {
namespace {

kernel masker(const context& device, std::string_view name) {
  return library_program(device, {"algorithms/masks.cl"})[name];
}

template <class T, class Test>
bool any_on_host(const context& device, column numbers, Test holds) {
  // Enough to outweigh taking a turn.
  constexpr std::size_t share = std::size_t{1} << 16;
  const std::span all(static_cast<const T*>(numbers.host), numbers.size);
  std::atomic<std::size_t> next = 0;
  std::atomic<bool> found = false;
  state_of(device).part<worker_pool>().run(threads_for(all.size_bytes()) - 1, [&] {
    for (std::size_t at = 0; !found && (at = next.fetch_add(share)) < all.size();) {
      if (std::ranges::any_of(all.subspan(at, std::min(share, all.size() - at)), holds)) {
        found = true;
      }
    }
  });
  return found;
}

bool has_missing_on_host(const context& device, const typed_column& numbers) {
  const auto is_nan = [](auto number) { return std::isnan(number); };
  switch (numbers.type.first) {
    case scalar::f32:
      return any_on_host<float>(device, numbers, is_nan);
    case scalar::f64:
      return any_on_host<double>(device, numbers, is_nan);
    default:
      check_type(numbers.type, {scalar::i64}, "numbers");
      return any_on_host<std::int64_t>(device, numbers, [](std::int64_t number) {
        return number == std::numeric_limits<std::int64_t>::min();
      });
  }
}

}  // namespace

std::optional<buffer> flag_missing(const context& device, const typed_column& numbers) {
  check_numbers(numbers, "numbers");
  if (numbers.device == nullptr && !has_missing_on_host(device, numbers)) {
    return std::nullopt;
  }
  buffer flags(device, 1, numbers.size);
  for_each_piece(device, {&numbers, 1}, 1,
                 [&](std::size_t first, std::span<const device_column> piece) {
                   const std::size_t count = piece[0].size;
                   const output_place place(device, {nullptr, &flags, count, first}, 1);
                   library_program(device, {"algorithms/missing.cl"})["flag_missing"](
                       at_least(count), piece[0].elements, count, number_of(numbers.type.first),
                       place.memory());
                   place.finish();
                 });
  const bool any = largest(device, {{nullptr, &flags, flags.size()}, {scalar::u8}}) != 0;
  return any ? std::optional(std::move(flags)) : std::nullopt;
}

buffer flag_equal(const context& device, const typed_column& integers, std::uint64_t wanted,
                  bool equal) {
  check_numbers(integers, "numbers");
  buffer flags(device, 1, integers.size);
  masker(device, "flag_equal")(at_least(integers.size), on_device(device, integers).elements,
                               integers.size, number_of(integers.type.first), wanted,
                               std::uint32_t{equal}, region(flags.memory()));
  return flags;
}

std::uint32_t largest(const context& device, const typed_column& mask_or_rows) {
  const bool wide = mask_or_rows.type != key_type{scalar::u8};
  check_column(mask_or_rows, {wide ? scalar::u32 : scalar::u8}, "numbers");
  const std::size_t items = group_items(device.device());
  // Enough that the atomics at the end cost little.
  const std::uint32_t share = items == 1 ? 16384 : 32;
  const region found = region::zeroed(device, 1, sizeof(std::uint32_t));
  for_each_piece(
      device, {&mask_or_rows, 1}, 0, [&](std::size_t, std::span<const device_column> piece) {
        masker(device, "find_largest")(at_least(divide_up(piece[0].size, items * share) * items),
                                       piece[0].elements, piece[0].size, std::uint32_t{wide}, share,
                                       found);
      });
  return found.element<std::uint32_t>();
}

buffer overwrite(const context& device, const typed_column& numbers, const typed_column& mask,
                 std::uint64_t kept_bits, std::uint64_t set_bits) {
  check_numbers(numbers, "numbers");
  check_column(mask, {scalar::u8}, "flags");
  check_lengths(numbers, mask);
  buffer results(device, bytes_of(numbers.type), numbers.size);
  masker(device, "overwrite")(at_least(numbers.size), on_device(device, numbers).elements,
                              numbers.size, number_of(numbers.type.first),
                              on_device(device, mask).elements, kept_bits, set_bits,
                              region(results.memory()));
  return results;
}

}  // namespace copse::detail
