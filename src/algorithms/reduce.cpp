#include <copse/reduce.hpp>

#include <algorithm>
#include <cstring>
#include <vector>

#include "algorithms/scan.hpp"
#include "algorithms/tally_results.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "column/moves.hpp"
#include "column/output_place.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

void reduce_by_tiles(const context& device, const typed_column& values, operation wanted,
                     void* result) {
  const scalar type = result_of(values.type.first, wanted);
  const auto reduced = [&](const number_column& numbers) {
    region one = region::scratch(device, 1, bytes_of(type));
    reduce_to_one(numbers, wanted, one);
    return one;
  };

  if (values.device != nullptr || values.size == 0) {
    reduced({on_device(device, values).elements, values.size, values.type.first})
        .download(result, bytes_of(type));
    return;
  }
  std::vector<std::byte> of_pieces;
  for_each_piece(device, {&values, 1}, 0, [&](std::size_t, std::span<const device_column> piece) {
    of_pieces.resize(of_pieces.size() + bytes_of(type));
    reduced({piece[0].elements, piece[0].size, values.type.first})
        .download(&of_pieces[of_pieces.size() - bytes_of(type)], bytes_of(type));
  });
  const std::size_t pieces = of_pieces.size() / bytes_of(type);
  if (pieces == 1) {
    std::ranges::copy(of_pieces, static_cast<std::byte*>(result));
    return;
  }
  reduced({region::of(device, {of_pieces.data(), nullptr, pieces}, bytes_of(type)), pieces, type})
      .download(result, bytes_of(type));
}

}  // namespace

void sum_prefixes(const context& device, const typed_column& values, const typed_output& sums) {
  check_numbers(values, "values");
  const scalar type = result_of(values.type.first, operation::sum);
  check_column(sums, {type}, "sums");
  check_output({values.host, values.device, values.size + 1, values.first}, 0, sums, 0);
  const output_place place(device, sums, bytes_of(type));
  const number_column numbers{on_device(device, values).elements, values.size, values.type.first};
  if (type == scalar::i64) {
    checked_scan(numbers, place.memory(), type_id::int64);
  } else {
    exclusive_scan(numbers, place.memory(), sums.size);
  }
  place.finish();
}

void reduce_column(const context& device, const typed_column& values, operation wanted,
                   void* result) {
  check_numbers(values, "values");
  reduce_by_tiles(device, values, wanted, result);
  if (wanted == operation::sum && result_of(values.type.first, wanted) == scalar::i64 &&
      std::memcmp(result, &doubtful_sum, sizeof(doubtful_sum)) == 0) {
    group_tally exact(device, tallied::sum, values.size, values.type);
    const placed_elements absent(device);
    for_each_piece(device, {&values, 1}, 0, [&](std::size_t, std::span<const device_column> piece) {
      exact.add({absent, piece[0].size, 1, 0},
                {{piece[0].elements, bytes_of(values.type)}, absent, absent});
    });
    download(device, sums_of(exact, nullptr, type_for(values.type)),
             static_cast<std::byte*>(result));
  }
}

}  // namespace copse::detail
