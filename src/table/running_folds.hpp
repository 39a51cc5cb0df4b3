#pragma once

#include <cstddef>
#include <functional>

#include "table/requests.hpp"
#include "table/timeline.hpp"

namespace copse::detail {

struct running_tuning {
  explicit running_tuning(const context_state& /*state*/) {}

  /// A power of two that limits the codes of a block, beside a GPU's local memory.
  std::size_t most_slots = std::size_t{1} << 16;
  /// Fewer rows do not pay for the two launches that join segments.
  std::size_t least_segment_rows = 8192;
};

/// Gives the rows in order of their codes without so many of their lowest bits.
using block_orders = std::function<const timeline&(std::uint32_t ignored_bits)>;

/// For each row, a sum, minimum or maximum of its value and the earlier ones of its group, or a
/// null for a null. A count without values is that of the earlier rows. Every row has a code.
column running_folds(const context& device, std::size_t rows, std::size_t groups,
                     const block_orders& in_blocks, const request& given);

}  // namespace copse::detail
