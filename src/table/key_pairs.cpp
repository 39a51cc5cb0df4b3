#include "table/key_pairs.hpp"

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "column/checks.hpp"
#include "column/counted_columns.hpp"

namespace copse::detail {
namespace {

void check_as_many(std::size_t one, std::size_t other) {
  if (one == 0 || one != other) {
    throw usage_error(
        fmt::format("one key has {} and the other key {}; give both the same, at least one",
                    counted_columns(one), other));
  }
}

}  // namespace

std::vector<column> padded_like(std::span<const column> key, std::span<const column> other) {
  check_as_many(other.size(), key.size());
  std::vector<column> columns(key.begin(), key.end());
  for (std::size_t i = 0; i < key.size(); ++i) {
    const data_type& wanted = other[i].type().values();
    if (!are_comparable(wanted, key[i].type()) && !is_untyped(key[i]) && !is_untyped(other[i])) {
      check_comparable(wanted, key[i].type());
    }
    if (wanted.id() == type_id::padded_bytes) {
      columns[i] = exactly(key[i], wanted).value();
    }
  }
  return columns;
}

std::array<std::vector<column>, 2> borrowed_keys(const context& device,
                                                 std::span<const typed_column> left,
                                                 std::span<const typed_column> right) {
  check_as_many(left.size(), right.size());
  check_row_count(left[0].size);
  check_row_count(right[0].size);
  check_key(left);
  check_key(right);
  std::array<std::vector<column>, 2> sides;
  for (std::size_t i = 0; i < left.size(); ++i) {
    check_type(right[i].type, left[i].type, fmt::format("right keys in column {}", i));
    check_readable(device, left[i]);
    check_readable(device, right[i]);
    sides[0].push_back(borrowed(device, left[i]));
    sides[1].push_back(borrowed(device, right[i]));
  }
  return sides;
}

}  // namespace copse::detail
