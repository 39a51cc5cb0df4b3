#include "column/piece_cutter.hpp"

#include <algorithm>
#include <bit>

#include "runtime/interruption.hpp"
#include "runtime/tuning.hpp"

namespace copse::detail {
namespace {

// So that kernels can add two positions in 32 bits.
constexpr std::size_t most_piece_rows = std::size_t{1} << 30;

}  // namespace

std::size_t most_piece_scratch(const context& device) {
  const device_info& info = device.device();
  return std::min<std::size_t>(info.max_allocation, info.memory / 16);
}

piece_cutter::piece_cutter(const context& device, std::size_t size, std::size_t scratch_bytes,
                           upload_cost bytes_to_upload, std::size_t least_rows)
    : device_(device),
      size_(size),
      most_rows_(std::min(
          {most_piece_rows, std::max(rows_between_checks(device), least_rows),
           std::bit_floor(most_piece_scratch(device) / std::max<std::size_t>(scratch_bytes, 1))})),
      bytes_to_upload_(std::move(bytes_to_upload)) {}

bool piece_cutter::advance() {
  first += count;
  if (first >= size_) {
    return false;
  }
  if (first != 0 && needs_short_pieces(device_)) {
    device_.wait();
  }
  allow_interruption();
  const std::size_t most_upload =
      std::min(tuning_of(device_).column_piece_bytes, most_piece_scratch(device_) / 2);
  const std::size_t most = std::clamp<std::size_t>(most_rows_, 1, size_ - first);
  // The most rows that fit, and at least one.
  count = bytes_to_upload_(first, most) <= most_upload ? most : 1;
  for (std::size_t step = std::bit_floor(most); step != 0; step /= 2) {
    if (count + step <= most && bytes_to_upload_(first, count + step) <= most_upload) {
      count += step;
    }
  }
  return true;
}

}  // namespace copse::detail
