// Joins each left row to the right row of its group that is nearest in time. With keys of
// (group, time), the candidates are the `floor` and the `ceiling`.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "formats/csv_reader.hpp"
#include "formats/join_output.hpp"
#include "formats/text_list.hpp"
#include "formats/time_parser.hpp"
#include "formats/time_span.hpp"
#include "matching/key_codes.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using tools::instant;
using row_list = std::vector<copse::row>;

struct timed_rows {
  explicit timed_rows(std::size_t group_columns) : groups(group_columns) {}

  void read(const tools::csv_reader& file, tools::time_parser& parse_time) {
    times.push_back(parse_time(file.key(0), file.here()));
    groups.kinds.push_back(0);
    for (std::size_t i = 0; i < groups.columns.size(); ++i) {
      groups.columns[i].emplace_back(file.key(i + 1));
    }
  }

  tools::key_columns<std::string> groups;
  std::vector<instant> times;
  tools::text_list cells;
};

/// An exact time fills a 128-bit key by itself, so a first index turns it into its rank among the
/// right file's times. Ranks compare as the times do, and leave room for the group.
class asof_index {
 public:
  asof_index(const copse::context& device, const timed_rows& right)
      : codes_(device, right.groups),
        right_groups_(codes_.known().to_vector()),
        times_(device, right.times),
        index_(device, keys_of(right_groups_, times_.upper_bound(right.times), 0)) {}

  /// `npos` for a group that the right file lacks.
  [[nodiscard]] row_list groups_of(const timed_rows& left) const {
    return codes_.find(left.groups).to_vector();
  }

  /// For each left row, the nearest right row on that side, or `npos`.
  [[nodiscard]] row_list nearest(const row_list& groups, const std::vector<instant>& times,
                                 bool later, bool exact) const {
    const row_list ranks = later == exact ? times_.lower_bound(times) : times_.upper_bound(times);
    row_list rows =
        later ? index_.ceiling(keys_of(groups, ranks, 1)) : index_.floor(keys_of(groups, ranks, 0));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      // Beyond a group's times, a search lands in another group.
      if (rows[i] != copse::npos && right_groups_[rows[i]] != groups[i]) {
        rows[i] = copse::npos;
      }
    }
    return rows;
  }

 private:
  using key = copse::pair<copse::row, std::uint32_t>;

  static std::vector<key> keys_of(const row_list& groups, const row_list& ranks,
                                  std::uint32_t added) {
    std::vector<key> keys(ranks.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = {groups[i], ranks[i] + added};
    }
    return keys;
  }

  tools::key_codes<std::string> codes_;
  row_list right_groups_;
  copse::sorted_index<instant> times_;
  copse::sorted_index<key> index_;
};

using cpu_index = std::multimap<std::pair<std::vector<std::string>, instant>, copse::row>;

row_list nearest_on_cpu(const cpu_index& right, const timed_rows& left, bool later, bool exact) {
  row_list rows(left.times.size(), copse::npos);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::pair key(left.groups.at(i).second, left.times[i]);
    const auto bound = later == exact ? right.lower_bound(key) : right.upper_bound(key);
    if (bound != (later ? right.end() : right.begin())) {
      const auto found = later ? bound : std::prev(bound);
      rows[i] = found->first.first == key.first ? found->second : copse::npos;
    }
  }
  return rows;
}

/// Makes `best` the candidate where that is as near, and within the tolerance.
void keep_nearer(row_list& best, const row_list& candidates, const timed_rows& left,
                 const timed_rows& right, std::optional<tools::time_span> tolerance) {
  for (std::size_t i = 0; i < best.size(); ++i) {
    const auto apart = [&](copse::row row) {
      const auto [early, late] = std::minmax(left.times[i], right.times[row]);
      return tools::span_between(early, late);
    };
    const copse::row row = candidates[i];
    if (row != copse::npos && (!tolerance || apart(row) <= *tolerance) &&
        (best[i] == copse::npos || apart(row) <= apart(best[i]))) {
      best[i] = row;
    }
  }
}

int asof_join(cli::command_line& line) {
  std::string left_path;
  std::string right_path;
  std::string on;
  std::vector<std::string> by;
  std::string direction = "backward";
  std::string tolerance_text;
  bool inexact = false;
  bool checked = false;
  line.positional("LEFT", left_path, "A CSV file of any size; - is stdin");
  line.positional("RIGHT", right_path, "A CSV file that fits in memory");
  line.required_option("--on", on, "The column of times: integers, decimals or dates");
  line.repeated_option("--by", by,
                       "A column that must be equal in both rows; repeat it for several", false);
  line.choice("--direction", direction, {"backward", "forward", "nearest"},
              "Where the right row's time lies");
  line.option("--tolerance", tolerance_text,
              "The largest distance: a number, or for dates one with a unit, such as 2ms");
  line.flag("--no-exact", inexact, "Skip equal times");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();
  std::optional<tools::time_span> tolerance;
  bool has_unit = false;
  if (line.given("--tolerance")) {
    const tools::span_option given = tools::parse_span(tolerance_text, "--tolerance");
    tolerance = given.span;
    has_unit = given.has_unit;
  }

  tools::phase_clock clock;
  const copse::context device = line.open_device();
  clock.lap("start");

  std::vector<std::string> key_names{on};
  key_names.insert(key_names.end(), by.begin(), by.end());
  tools::csv_reader left_file(left_path, key_names);
  tools::csv_reader right_file(right_path, key_names);
  tools::time_parser parse_time;
  timed_rows right(by.size());
  while (right_file.next()) {
    right.read(right_file, parse_time);
    right.cells.push_back(tools::right_cells(right_file));
  }
  if (has_unit && parse_time.has_numbers()) {
    throw std::runtime_error(
        "the times are numbers, whose unit is unknown; give --tolerance as a number in that unit");
  }
  clock.lap("read");
  const asof_index index(device, right);
  clock.lap("build");

  cpu_index reference;
  for (copse::row row = 0; checked && row < right.times.size(); ++row) {
    reference.emplace(std::pair(right.groups.at(row).second, right.times[row]), row);
  }

  tools::join_output output(left_file, &right_file);
  tools::answer_check check;
  std::size_t count = 0;
  std::size_t matched = 0;
  std::size_t strangers = 0;
  for (bool more = left_file.next(); more;) {
    timed_rows left(by.size());
    std::vector<std::uint64_t> line_numbers;
    for (; more && !left.cells.fills_batch(); more = left_file.next()) {
      left.read(left_file, parse_time);
      left.cells.push_back(tools::left_cells(left_file));
      line_numbers.push_back(left_file.here().line);
    }
    clock.lap("read");
    const row_list groups = index.groups_of(left);
    row_list rows(groups.size(), copse::npos);
    // The earlier row comes last, and so wins a tie.
    for (const bool later : {true, false}) {
      if (direction != (later ? "backward" : "forward")) {
        const row_list candidates = index.nearest(groups, left.times, later, !inexact);
        keep_nearer(rows, candidates, left, right, tolerance);
        clock.lap("search");
        if (checked) {
          check.compare(candidates, nearest_on_cpu(reference, left, later, !inexact));
          clock.lap("check");
        }
      }
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (groups[i] == copse::npos && strangers++ == 0) {
        tools::write_note(fmt::format(
            "warning: {}:{}: no right row has the group {}", left_file.here().file, line_numbers[i],
            tools::excerpt(fmt::to_string(fmt::join(left.groups.at(i).second, ", ")))));
      }
      if (rows[i] == copse::npos) {
        output.write(left.cells[i]);
      } else {
        output.write(left.cells[i], right.cells[rows[i]]);
        ++matched;
      }
    }
    count += rows.size();
    clock.lap("write");
  }
  output.flush();

  tools::write_note(
      fmt::format("rows: {} left, {} right, {} matched", count, right.times.size(), matched));
  if (strangers != 0) {
    tools::write_note(
        fmt::format("left rows whose {} is in no right row: {}", fmt::join(by, ", "), strangers));
  }
  if (checked) {
    check.report();
  }
  clock.report();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Prints each row of LEFT with the latest row of RIGHT at or before its time, "
                  "or the next or the nearest. "
                  "Neither file need be sorted.",
                  asof_join);
}
