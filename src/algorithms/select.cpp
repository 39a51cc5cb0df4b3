#include "algorithms/select.hpp"

#include <algorithm>

#include <copse/select.hpp>

#include <fmt/core.h>

#include "algorithms/scan.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "launch/work_group.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

library_program select_kernels(const context& device, std::size_t flag_bytes) {
  return flag_bytes == 1
             ? library_program(device, {"algorithms/select.cl"})
             : library_program(device, {"algorithms/select.cl"}, {{"FLAG_BYTES", flag_bytes}});
}

}  // namespace

selection::selection(const region& flags, std::size_t count, std::size_t flag_bytes,
                     std::uint64_t mask)
    : kernels_(select_kernels(flags.owner(), flag_bytes)),
      count_(count),
      marks_(region::scratch(flags.owner(), divide_up(count, 64), sizeof(std::uint64_t))),
      starts_(region::scratch(flags.owner(), divide_up(count, 64) + 1, sizeof(std::uint64_t))) {
  const std::size_t words = divide_up(count, 64);
  kernels_["mark_flags"](at_least(words), flags, count, mask, marks_, starts_);
  size_ = scan_with_total(starts_, words);
}

void selection::list(const region& rows) const {
  const std::size_t team = std::min<std::size_t>(group_items(rows.owner().device()), 32);
  const std::size_t words = divide_up(count_, 64);
  if (size_ != 0 && team == 1) {
    kernels_["list_words"](at_least(words), marks_, starts_, words, rows);
  } else if (size_ != 0) {
    kernels_["list_marked"](at_least(divide_up(count_, 8 * team) * team), marks_, starts_, count_,
                            static_cast<std::uint32_t>(team), rows);
  }
}

void count_up(const region& rows, std::size_t count) {
  select_kernels(rows.owner(), 1)["count_up"](at_least(count), rows, count);
}

buffer flagged_rows(const context& device, const typed_column& flags) {
  check_numbers(flags, "flags");
  if (is_floating(flags.type.first)) {
    throw usage_error(
        fmt::format("the flags are of type {}, but must be integers", name_of(flags.type)));
  }
  check_row_count(flags.size);
  const selection chosen(on_device(device, flags).elements, flags.size, bytes_of(flags.type));
  buffer rows(device, sizeof(row), chosen.size());
  chosen.list(region(rows.memory()));
  return rows;
}

buffer first_rows(const context& device, std::size_t count) {
  check_row_count(count);
  buffer rows(device, sizeof(row), count);
  count_up(region(rows.memory()), count);
  return rows;
}

}  // namespace copse::detail
