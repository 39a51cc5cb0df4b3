#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>

#include <copse/join.hpp>

#include "launch/stretches.hpp"
#include "table/key_table.hpp"

namespace copse::detail {

/// The rows of a join, on the device, as `row_pairs` has them.
struct joined_rows {
  shared_column left;
  shared_column right;
  /// Whether the left rows are all of them, each once and in order.
  bool keeps_left = false;
};

/// Makes room for so many rows of 64 bits, for a caller that would widen them. A join that can
/// write them at once then gives `i64`.
using wide_room = std::function<buffer(std::size_t count)>;

/// Throws `out_of_memory`, which names the number of pairs, unless they fit with the copies that
/// the caller plans.
pair_buffers room_for_pairs(const context& device, std::uint64_t pairs, const wide_room& wide = {});
joined_rows rows_in(pair_buffers pairs, bool keeps_left = false);

/// The answer of a semi or an anti join of so many left rows.
joined_rows left_rows_alone(const context& device, const selection& kept, std::size_t lefts);
/// Writes the last pairs of an outer join, whose rows have 32 bits.
void end_with_right_rows(const context& device, const joined_rows& pairs, const selection& lonely);

/// For each code up to and with `groups`, how many rows have a lesser one, as `uint64`.
region rows_below_codes(const context& device, const shared_column& codes, std::size_t groups);

/// How many left rows have a code, in all and in each stretch of them.
struct partner_counts {
  std::size_t total;
  stretches cut;
  region each;
};

/// The left rows of a join by their codes.
struct coded_left {
  shared_column codes;
  /// Whether each code is among them.
  bool has_all = false;
  /// If that is known already.
  std::optional<partner_counts> counts{};
};

/// The right rows of a join by their codes, from which it lists the partners of left rows.
class partner_lists {
 public:
  /// The codes are below `groups`, or `npos`. If they were numbered from these rows, `numbered`
  /// has those that got one.
  partner_lists(const shared_column& codes, std::size_t groups, const kept_rows* numbered);

  [[nodiscard]] joined_rows pair_with(const coded_left& left, how kind,
                                      const wide_room& wide = {}) const;

 private:
  /// Those of code `c` are `rows[starts[c]]` up to `rows[starts[c + 1]]`.
  struct grouped_rows {
    region starts;
    region rows;
  };

  /// Made on first use, since only some joins need them.
  [[nodiscard]] const grouped_rows& grouped() const;
  /// These two leave room for `more`.
  [[nodiscard]] joined_rows pair_distinct(const coded_left& left, bool keeps_unmatched,
                                          std::size_t more, const wide_room& wide) const;
  [[nodiscard]] joined_rows pair_groups(const shared_column& left_codes, bool keeps_unmatched,
                                        std::size_t more) const;

  context device_;
  shared_column codes_;
  std::size_t groups_;
  bool has_all_;
  /// The rows that have a code, if that is known and they are not all.
  std::optional<shared_column> present_;
  mutable std::mutex grouping_;
  mutable std::optional<grouped_rows> grouped_;
};

/// The right side of joins, prepared once. Probes are safe from many threads.
class join_index {
 public:
  /// `searches` is as in `numbered_parts`.
  join_index(std::span<const column> right, null_keys nulls, std::size_t searches = 0);

  [[nodiscard]] std::size_t size() const noexcept { return table_.codes().size; }
  [[nodiscard]] joined_rows probe(std::span<const column> left, how kind,
                                  const wide_room& wide = {}) const;

 private:
  key_table table_;
  partner_lists partners_;
};

/// One probe. If the left side is much the shorter, that one's keys are numbered.
joined_rows join_columns(std::span<const column> left, std::span<const column> right, how kind,
                         null_keys nulls, const wide_room& wide = {});

/// Where each pair of a join comes from.
struct traced_pairs {
  /// Its left row, or else its right one, among those of both sides end to end.
  shared_column either;
  /// 0 for a lone left row, 1 for a lone right row, and 2 for two partners.
  shared_column origins;
};

traced_pairs trace_pairs(const context& device, const joined_rows& pairs, row left_size);

}  // namespace copse::detail
