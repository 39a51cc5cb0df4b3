#pragma once

// The calls of an index on columns of any types. A query of another type is converted on the device
// to the nearest key on the side that keeps its answer, so no search knows of two types.

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <copse/detail/any_index.hpp>

#include "algorithms/cast.hpp"
#include "column/answers.hpp"

namespace copse::detail {

/// Query `i` has the rows from `offsets[i]` up to `offsets[i + 1]`. Both are on the device.
struct match_columns {
  shared_column offsets;
  shared_column rows;
};

/// The one or two types that the keys of an index stand for. Each call takes that index, and as
/// many columns for a key. A null is in no index, and a query for one finds nothing.
class key_types {
 public:
  /// Those of the first keys of a container with that name. Throws unless it can hold them.
  key_types(std::span<const column> keys, std::string_view container);
  /// Those of a typed container.
  explicit key_types(key_type keys);

  [[nodiscard]] const std::vector<data_type>& types() const noexcept { return types_; }

  /// Without `rows`, key `i` gets row `i`.
  [[nodiscard]] any_index build(const index_descriptor& kind, std::span<const column> keys,
                                const std::optional<column>& rows) const;
  /// A new key that the types lack is a `usage_error`. `erase` needs no rows.
  std::size_t apply(any_index& index, edit change, std::span<const column> keys,
                    const std::optional<column>& rows) const;
  /// The keys in order, and then their rows.
  [[nodiscard]] std::vector<column> entries(const any_index& index) const;
  /// The columns that keys of the index stand for.
  [[nodiscard]] std::vector<column> columns_for(const context& device,
                                                const shared_column& keys) const;

  /// `count_range` takes the low columns, and then the high ones. A rank of a null is `of_null`.
  [[nodiscard]] column answer(const any_index& index, query asked, std::span<const column> keys,
                              destination wanted, row of_null = npos) const;
  [[nodiscard]] match_columns range(const any_index& index, std::span<const column> bounds) const;

  /// The columns as keys of the index.
  [[nodiscard]] converted_key keys_for(std::span<const column> columns,
                                       rounding way = rounding::exact) const;
  void check(const any_index& index, std::span<const column> columns, std::size_t keys) const;
  /// Whether the index can take them as they are.
  [[nodiscard]] bool are_ready(std::span<const column> columns) const;
  /// For such columns.
  [[nodiscard]] static column answer_ready(const any_index& index, query asked,
                                           std::span<const column> keys, destination wanted);

 private:
  std::vector<data_type> types_;
  /// With 32 bits or more.
  std::vector<data_type> widened_;
};

/// The type in which an index holds a column of this one.
data_type held_type(const data_type& given);

/// Throws `usage_error` unless a key has the `width` of that container's.
void check_key_columns(std::size_t columns, std::size_t width, std::string_view container);

/// Throws `usage_error` unless they are `keys` keys of that `width`, of one length and of the
/// index's context.
void check_keys(const any_index& index, std::span<const column> columns, std::size_t keys,
                std::size_t width);

/// With two columns in the place of each that shows typed pairs.
std::vector<column> with_pairs_split(std::span<const column> key);

/// The rows whose low key is greater than their high key, or if `or_equal`, not less. Each key is
/// one that an index can hold, and their types compare. Those with a null are unspecified.
row_mask flag_reversed_numbers(std::span<const column> lows, std::span<const column> highs,
                               bool or_equal);

/// `any_index::range` for the rows that `unusable` leaves, as `list` gives it.
match_columns list_usable(
    const context& device, const shared_column& low, const shared_column& high,
    const row_mask& unusable,
    const std::function<match_buffers(const typed_column& low, const typed_column& high)>& list);

/// Integers as rows: `count` of them, without nulls, and all below `end`. Messages call them
/// `name`.
shared_column checked_rows(const column& rows, std::size_t count, std::string_view name,
                           std::size_t end);

}  // namespace copse::detail
