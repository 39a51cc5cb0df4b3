#include <copse/reduce.hpp>

#include <algorithm>
#include <vector>

#include "algorithms/scan.hpp"
#include "column/checks.hpp"
#include "column/device_column.hpp"
#include "column/output_place.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {

void sum_prefixes(const context& device, const typed_column& values, const typed_output& sums) {
  check_numbers(values, "values");
  const scalar type = result_of(values.type.first, operation::sum);
  check_column(sums, {type}, "sums");
  check_output({values.host, values.device, values.size + 1, values.first}, 0, sums, 0);
  const output_place place(device, sums, bytes_of(type));
  exclusive_scan({on_device(device, values).elements, values.size, values.type.first},
                 place.memory(), sums.size);
  place.finish();
}

void reduce_column(const context& device, const typed_column& values, operation wanted,
                   void* result) {
  check_numbers(values, "values");
  const scalar type = result_of(values.type.first, wanted);
  const std::size_t tile = reduction_tile(device.device());
  const auto room_for = [&](std::size_t count) {
    return region::scratch(device, divide_up(count, tile), bytes_of(type));
  };
  const auto reduced = [&](number_column numbers) {
    do {
      const region results = room_for(numbers.count);
      numbers = {results, reduce_tiles(numbers, wanted, results), type};
    } while (numbers.count > 1);
    return numbers.elements;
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

}  // namespace copse::detail
