// Joins each left row to the latest right row of its group, at or before its time. With keys of
// (group, time), that row is the `floor`.

#include <cstdint>
#include <iterator>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "formats/csv_reader.hpp"
#include "formats/join_output.hpp"
#include "formats/text_list.hpp"
#include "formats/time_parser.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/phase_clock.hpp"
#include "support/command_line.hpp"

namespace {

using tools::instant;
using group_id = std::uint32_t;

struct timed_rows {
  std::vector<group_id> groups;
  std::vector<instant> times;
  tools::text_list cells;
};

/// An exact time fills a 128-bit key by itself, so a first index turns it into its rank among the
/// right file's times. Ranks compare as the times do, and leave room for the group.
class asof_index {
 public:
  asof_index(const copse::context& device, const timed_rows& right)
      : right_(right), times_(device, right.times), index_(device, keys_of(right)) {}

  /// For each left row, its right row or `npos`.
  [[nodiscard]] std::vector<copse::row> latest(const timed_rows& left) const {
    std::vector<copse::row> rows = index_.floor(keys_of(left));
    for (std::size_t i = 0; i < rows.size(); ++i) {
      // Before a group's first time, the floor lies in another group.
      if (rows[i] != copse::npos && right_.groups[rows[i]] != left.groups[i]) {
        rows[i] = copse::npos;
      }
    }
    return rows;
  }

 private:
  using key = copse::pair<group_id, std::uint32_t>;

  [[nodiscard]] std::vector<key> keys_of(const timed_rows& rows) const {
    const std::vector<std::uint32_t> ranks = times_.upper_bound(rows.times);
    std::vector<key> keys(ranks.size());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      keys[i] = {rows.groups[i], ranks[i]};
    }
    return keys;
  }

  const timed_rows& right_;
  copse::sorted_index<instant> times_;
  copse::sorted_index<key> index_;
};

using cpu_index = std::map<std::pair<group_id, instant>, copse::row>;

std::vector<copse::row> latest_on_cpu(const cpu_index& right, const timed_rows& left) {
  std::vector<copse::row> rows(left.times.size(), copse::npos);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto after = right.upper_bound({left.groups[i], left.times[i]});
    if (after != right.begin() && std::prev(after)->first.first == left.groups[i]) {
      rows[i] = std::prev(after)->second;
    }
  }
  return rows;
}

int asof_join(samples::command_line& line) {
  std::string left_path;
  std::string right_path;
  std::string on;
  std::string by;
  bool checked = false;
  line.positional("LEFT", left_path, "A CSV file of any size; - is stdin");
  line.positional("RIGHT", right_path, "A CSV file that fits in memory");
  line.required_option("--on", on, "The column of times: integers, decimals or ISO 8601");
  line.option("--by", by, "The column that must be equal in both rows");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();

  tools::phase_clock clock;
  const copse::context device = line.open_device();
  clock.lap("start");

  const bool grouped = line.given("--by");
  const auto key_names = grouped ? std::vector{on, by} : std::vector{on};
  tools::csv_reader left_file(left_path, key_names);
  tools::csv_reader right_file(right_path, key_names);
  const auto group_of = [&](const tools::csv_reader& file) {
    return std::string(grouped ? file.key(1) : "");
  };
  tools::time_parser parse_time;
  std::unordered_map<std::string, group_id> group_ids;

  timed_rows right;
  while (right_file.next()) {
    const auto next_id = static_cast<group_id>(group_ids.size());
    right.groups.push_back(group_ids.try_emplace(group_of(right_file), next_id).first->second);
    right.times.push_back(parse_time(right_file.key(0), right_file.here()));
    right.cells.push_back(tools::right_cells(right_file));
  }
  clock.lap("read");
  const asof_index index(device, right);
  clock.lap("build");

  cpu_index reference;
  if (checked) {
    for (copse::row row = 0; row < right.times.size(); ++row) {
      reference[{right.groups[row], right.times[row]}] = row;
    }
    clock.lap("check");
  }

  tools::join_output output(left_file, &right_file);
  tools::answer_check check;
  std::size_t count = 0;
  std::size_t matched = 0;
  std::size_t strangers = 0;
  for (bool more = left_file.next(); more;) {
    timed_rows left;
    for (; more && !left.cells.fills_batch(); more = left_file.next()) {
      const auto known = group_ids.find(group_of(left_file));
      if (known == group_ids.end() && strangers++ == 0 && grouped) {
        tools::write_note(fmt::format("warning: {}:{}: no right row has the group {}",
                                      left_file.here().file, left_file.here().line,
                                      tools::excerpt(left_file.key(1))));
      }
      left.groups.push_back(known == group_ids.end() ? copse::npos : known->second);
      left.times.push_back(parse_time(left_file.key(0), left_file.here()));
      left.cells.push_back(tools::left_cells(left_file));
    }
    clock.lap("read");
    const std::vector<copse::row> rows = index.latest(left);
    clock.lap("search");
    if (checked) {
      check.compare(rows, latest_on_cpu(reference, left));
      clock.lap("check");
    }
    for (std::size_t i = 0; i < rows.size(); ++i) {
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
  if (grouped && strangers != 0) {
    tools::write_note(fmt::format("left rows whose {} is in no right row: {}", by, strangers));
  }
  if (checked) {
    check.report();
  }
  clock.report();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return samples::run(argc, argv,
                      "Prints each row of LEFT with the latest row of RIGHT at or before its time. "
                      "Neither file need be sorted.",
                      asof_join);
}
