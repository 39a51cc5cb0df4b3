#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "algorithms/group_tally.hpp"
#include "algorithms/spread.hpp"
#include "table/ordering.hpp"
#include "table/requests.hpp"

namespace copse::detail {

/// The statistics that can be kept up as rows go by, so that only the groups need fit the device.
/// Each column crosses the bus once, and requests share what they have in common, as a mean and a
/// sum do.
class running_statistics {
 public:
  /// Each column has `rows` rows. `all_have_rows` promises that no group is empty.
  running_statistics(const context& device, std::size_t rows, bool all_have_rows)
      : device_(device), rows_(rows), all_have_rows_(all_have_rows) {}

  /// Gives the number of a request, which has been checked, and which needs not all values at once.
  std::size_t ask(const request& asked);

  /// Takes in `count` rows from `first` on. Their codes are any integers, of which a null, a
  /// negative one or one past the groups is of no group. Without codes, there is one group. A later
  /// call may have more groups.
  void add(const std::optional<column>& codes, std::size_t first, std::size_t count,
           std::size_t groups);

  /// On the device, with a null for a group that has too few values. Sums of nothing are zero.
  [[nodiscard]] column result(std::size_t number) const;

 private:
  /// In place of the number of an input or a measure.
  static constexpr std::size_t none = SIZE_MAX;
  /// The inputs whose nulls are skipped.
  using null_sources = std::pair<std::size_t, std::size_t>;

  struct input {
    column values;
    /// For a category, either of these: its places in its order, or its values on the device.
    std::optional<category_ranks> ranks{};
    std::optional<column> categories{};
    /// Whether no kernel reads it beside another input.
    bool alone = true;
    std::size_t last_measure = none;
  };
  struct measure {
    group_tally tally;
    std::size_t numbers;
    std::size_t others;
    null_sources skipped;
    std::size_t leads;
    std::size_t other_leads;
  };
  struct plan {
    request asked;
    std::size_t values = none;
    /// The measures that it is made of.
    std::size_t counts = none;
    std::size_t own = none;
    std::size_t squares = none;
    std::size_t other_sums = none;
    std::size_t other_squares = none;
    std::size_t products = none;
    /// For a minimum or maximum of strings, those so far.
    std::optional<column> best{};
  };
  class piece_reader;

  std::size_t input_for(const column& values, bool ranked = false);
  [[nodiscard]] key_type elements_of(std::size_t number) const;
  std::size_t measure_for(tallied kind, null_sources skipped, std::size_t numbers = none,
                          std::size_t others = none);
  [[nodiscard]] const group_tally* tally(std::size_t number) const;
  [[nodiscard]] moment_tallies moments(std::size_t sums, std::size_t squares) const;

  context device_;
  std::size_t rows_;
  bool all_have_rows_;
  std::deque<input> inputs_;
  std::map<std::pair<const column_state*, bool>, std::size_t> input_numbers_;
  /// Leads come before what depends on them.
  std::deque<measure> measures_;
  std::map<std::tuple<tallied, null_sources, std::size_t, std::size_t>, std::size_t>
      measure_numbers_;
  std::vector<plan> plans_;
};

}  // namespace copse::detail
