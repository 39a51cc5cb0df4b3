#pragma once

#include <cstddef>
#include <functional>

#include <copse/context.hpp>

namespace copse::detail {

/// The scratch that one piece may take on the device.
std::size_t most_piece_scratch(const context& device);

/// Cuts rows into the pieces in which they go through the device. A piece has at most 2^30 rows.
/// Unless one row is more, it has a bounded share of the bytes to upload, and of the
/// `scratch_bytes` that the caller needs for each row.
class piece_cutter {
 public:
  using upload_cost = std::function<std::size_t(std::size_t first, std::size_t count)>;

  /// Pieces that are cut short only to allow an interruption still have `least_rows`.
  piece_cutter(const context& device, std::size_t size, std::size_t scratch_bytes,
               upload_cost bytes_to_upload, std::size_t least_rows = 0);

  /// Goes to the next piece, if there is one. The call can be interrupted here.
  bool advance();

  std::size_t first = 0;
  /// The caller may lower it.
  std::size_t count = 0;

 private:
  const context& device_;
  std::size_t size_;
  std::size_t most_rows_;
  upload_cost bytes_to_upload_;
};

}  // namespace copse::detail
