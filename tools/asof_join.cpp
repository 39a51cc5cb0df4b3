// Joins each left row to the right row of its group that is nearest in time. An `asof_joiner` holds
// the right file's groups and times, and each block of the left file probes it.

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
#include <copse/asof_join.hpp>
#include <copse/join.hpp>
#include <copse/sorted_index.hpp>

#include "cli/command_line.hpp"
#include "cli/paired_columns.hpp"
#include "device/csv_keys.hpp"
#include "device/shared_device.hpp"
#include "formats/join_output.hpp"
#include "formats/number.hpp"
#include "formats/time_parser.hpp"
#include "formats/time_span.hpp"
#include "parallel/concatenate.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/output_lines.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using tools::instant;
using row_list = std::vector<copse::row>;

struct match_rule {
  std::string direction = "backward";
  bool inexact = false;
  std::optional<tools::time_span> tolerance;
};

struct timed_rows {
  tools::csv_keys groups;
  tools::buffer<instant> times{};
  /// Each row's part of an output row.
  tools::text_list cells{};
  /// These two are only for left rows. A right row without a time is left out.
  tools::buffer<std::uint64_t> line_numbers{};
  std::vector<std::size_t> timeless{};
};

/// A CSV file whose key columns are those of the group, and then the time.
class timed_file {
 public:
  timed_file(const std::string& path, const std::vector<std::string>& key_names,
             tools::time_parser& parse_time)
      : text(path), header(text, key_names), parse_time_(parse_time) {}

  [[nodiscard]] tools::block_rules rules() const {
    tools::block_rules rules = tools::csv_rules(header);
    rules.is_settled = [this] { return parse_time_.has_kind(); };
    return rules;
  }

  /// Without `right`, the lines are those of the right file.
  timed_rows read(tools::line_reader& lines, const timed_rows* right) const {
    const std::size_t time_key = header.key_columns.size() - 1;
    timed_rows part{
        {tools::key_kind::label, time_key, right != nullptr ? &right->groups : nullptr}};
    part.cells.characters.reserve(right != nullptr ? lines.bytes_left() : 0);
    for (tools::csv_reader rows(header, lines); rows.next();) {
      const bool has_time = !tools::is_missing(rows.key(time_key));
      if (!has_time) {
        part.timeless.push_back(part.times.size());
      }
      if (has_time || right != nullptr) {
        part.times.push_back(has_time ? parse_time_(rows.key(time_key), rows.here()) : instant{});
        part.groups.read(rows);
      }
      if (right != nullptr) {
        tools::add_left_cells(rows, part.cells);
        part.line_numbers.push_back(rows.here().line);
      } else if (has_time) {
        tools::add_right_cells(rows, part.cells);
      }
    }
    return part;
  }

  tools::text_file text;
  const tools::csv_header header;

 private:
  tools::time_parser& parse_time_;
};

/// An exact time has 128 bits, and a joiner takes 64. So a time is replaced by the number of right
/// times up to it, which orders the rows as the times do.
class exact_asof_joiner {
 public:
  exact_asof_joiner(const copse::context& device, const timed_rows& right)
      : times_(device, right.times), joiner_(prepare(device, right)) {}

  /// For each left row, the nearest right row on that side, or `npos`.
  [[nodiscard]] row_list nearest(const timed_rows& left, bool later, bool exact) const {
    const copse::context& device = joiner_.context();
    const copse::array<instant> times(device, left.times);
    // The right times that the search must not pass have at most this rank.
    const copse::column ranks(
        device, later == exact ? times_.lower_bound(times) : times_.upper_bound(times));
    const copse::asof_options<copse::distance> side{
        later ? copse::direction::forward : copse::direction::backward, !later};
    const std::vector<copse::column> groups = left.groups.columns(device);
    return (groups.empty() ? joiner_.probe(ranks, side) : joiner_.probe(groups, ranks, side))
        .to_vector();
  }

 private:
  [[nodiscard]] copse::asof_joiner prepare(const copse::context& device,
                                           const timed_rows& right) const {
    const copse::column ranks(device,
                              times_.upper_bound(copse::array<instant>(device, right.times)));
    const std::vector<copse::column> groups = right.groups.columns(device);
    return groups.empty() ? copse::asof_joiner(device, ranks)
                          : copse::asof_joiner(device, groups, ranks);
  }

  copse::sorted_index<instant> times_;
  copse::asof_joiner joiner_;
};

/// For `--check`.
class cpu_asof_joiner {
 public:
  explicit cpu_asof_joiner(const timed_rows& right) {
    for (copse::row row = 0; row < right.times.size(); ++row) {
      rows_.emplace(key(right.groups.at(row), right.times[row]), row);
    }
  }

  [[nodiscard]] row_list nearest(const timed_rows& left, bool later, bool exact) const {
    row_list rows(left.times.size(), copse::npos);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const key asked(left.groups.at(i), left.times[i]);
      const auto bound = later == exact ? rows_.lower_bound(asked) : rows_.upper_bound(asked);
      if (bound != (later ? rows_.end() : rows_.begin())) {
        const auto found = later ? bound : std::prev(bound);
        rows[i] = found->first.first == asked.first ? found->second : copse::npos;
      }
    }
    return rows;
  }

 private:
  using key = std::pair<std::optional<std::vector<std::string>>, instant>;

  std::multimap<key, copse::row> rows_;
};

/// The right file, prepared for the blocks of the left one.
class timed_join {
 public:
  timed_join(tools::shared_device& device, const timed_rows& right, match_rule rule, bool checked)
      : device_(device), right_(right), rule_(std::move(rule)), joiner_(device.get(), right) {
    if (const auto groups = right.groups.columns(device.get()); !groups.empty()) {
      groups_.emplace(device.get(), groups);
    }
    if (checked) {
      reference_.emplace(right);
    }
  }

  /// For each left row, its right row or `npos`. Many threads may call it at once.
  row_list match(const timed_rows& left) {
    row_list rows(left.times.size(), copse::npos);
    // The earlier row comes last, and so wins a tie.
    for (const bool later : {true, false}) {
      if (rule_.direction != (later ? "backward" : "forward")) {
        const row_list candidates = device_.use(
            [&](const copse::context&) { return joiner_.nearest(left, later, !rule_.inexact); });
        keep_nearer(rows, candidates, left);
        if (reference_) {
          check.compare(candidates, reference_->nearest(left, later, !rule_.inexact));
        }
      }
    }
    for (const std::size_t row : left.timeless) {
      rows[row] = copse::npos;
    }
    return rows;
  }

  /// The left rows whose group no right row has.
  row_list strangers(const timed_rows& left) {
    return device_.use([&](const copse::context& device) {
      return groups_
                 ? groups_->probe(left.groups.columns(device), copse::how::anti).left.to_vector()
                 : row_list();
    });
  }

  tools::answer_check check;

 private:
  /// Makes `best` the candidate where that is as near, and within the tolerance.
  void keep_nearer(row_list& best, const row_list& candidates, const timed_rows& left) const {
    for (std::size_t i = 0; i < best.size(); ++i) {
      const auto apart = [&](copse::row row) {
        const auto [early, late] = std::minmax(left.times[i], right_.times[row]);
        return tools::span_between(early, late);
      };
      const copse::row row = candidates[i];
      if (row != copse::npos && (!rule_.tolerance || apart(row) <= *rule_.tolerance) &&
          (best[i] == copse::npos || apart(row) <= apart(best[i]))) {
        best[i] = row;
      }
    }
  }

  tools::shared_device& device_;
  const timed_rows& right_;
  match_rule rule_;
  exact_asof_joiner joiner_;
  std::optional<copse::joiner> groups_;
  std::optional<cpu_asof_joiner> reference_;
};

std::vector<std::string> group_and_time(std::vector<std::string> by,
                                        const std::vector<std::string>& on) {
  if (on.size() != 1) {
    cli::command_line::refuse("one --on is required, or one --left-on with one --right-on");
  }
  by.push_back(on[0]);
  return by;
}

int asof_join(cli::command_line& line) {
  std::string left_path;
  std::string right_path;
  match_rule rule;
  std::string tolerance_text;
  std::string dates;
  bool checked = false;
  line.positional("LEFT", left_path, "A CSV file of any size; - is stdin");
  line.positional("RIGHT", right_path, "A CSV file that fits in memory");
  cli::paired_columns on(line, "on", "The column of times: integers, decimals or dates");
  cli::paired_columns by(line, "by",
                         "A column that must be equal in both rows; repeat it for several");
  line.choice("--direction", rule.direction, {"backward", "forward", "nearest"},
              "Where the right row's time lies");
  line.option("--tolerance", tolerance_text,
              "The largest distance: a number, or for dates one with a unit, such as 2ms");
  line.flag("--no-exact", rule.inexact, "Skip equal times");
  line.choice("--dates", dates, {"dmy", "mdy"},
              "Whether the day or the month comes first in a date such as 1/2/2024");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();
  const std::vector<std::string> left_names = group_and_time(by.left(), on.left());
  bool has_unit = false;
  if (line.given("--tolerance")) {
    const std::optional<tools::span_option> given = tools::parse_span(tolerance_text);
    if (!given) {
      cli::command_line::refuse(
          fmt::format("--tolerance {} is not a distance; write a number such as "
                      "0.5, or one with ns, us, ms, s, min, h or d",
                      tools::excerpt(tolerance_text)));
    }
    rule.tolerance = given->span;
    has_unit = given->has_unit;
  }

  tools::phase_clock clock;
  tools::shared_device device(line);
  tools::time_parser parse_time(dates.empty()    ? tools::date_order::unknown
                                : dates == "dmy" ? tools::date_order::day_first
                                                 : tools::date_order::month_first);
  timed_file left_file(left_path, left_names, parse_time);
  timed_file right_file(right_path, group_and_time(by.right(), on.right()), parse_time);
  std::vector<timed_rows> parts = tools::parse_blocks(
      right_file.text, right_file.rules(),
      [&](tools::line_reader& lines) { return right_file.read(lines, nullptr); });
  const timed_rows right{tools::csv_keys(tools::addresses_of(parts, &timed_rows::groups)),
                         tools::concatenate(parts, &timed_rows::times),
                         tools::concatenate_texts(parts, &timed_rows::cells)};
  const std::size_t timeless_right = tools::starts_of(parts, &timed_rows::timeless).back();
  if (has_unit && parse_time.has_numbers()) {
    throw std::runtime_error(
        "the times are numbers, whose unit is unknown; give --tolerance as a number in that unit");
  }
  clock.lap("read");
  device.wait();
  clock.lap("start");
  timed_join join(device, right, rule, checked);
  clock.lap("build");

  tools::block_rules rules = left_file.rules();
  rules.heading = tools::joined_header(left_file.header, &right_file.header);
  // On a CPU, a probe of sorted times passes all right rows, so a block should have about as many.
  rules.block_bytes = std::max(rules.block_bytes, right.times.size() * 2);
  const std::string empty_cells = tools::empty_right_cells(right_file.header);
  std::size_t count = 0;
  std::size_t unmatched = 0;
  std::size_t strangers = 0;
  std::size_t timeless = 0;
  tools::key_encoding encoding;
  const auto join_block = [&](const timed_rows& left, tools::block_output& output) {
    const row_list rows = join.match(left);
    const auto misses = static_cast<std::size_t>(std::ranges::count(rows, copse::npos));
    const row_list strange = misses != 0 ? join.strangers(left) : row_list();
    tools::append_pairs(
        output, [&](std::size_t i) { return left.cells[i]; }, right.cells, rows, empty_cells);
    output.await_turn();
    if (strangers == 0 && !strange.empty()) {
      const std::vector<std::string> group = left.groups.at(strange[0]).value();
      tools::write_note(fmt::format("warning: {}:{}: no right row has the group {}",
                                    left_file.text.name(), left.line_numbers[strange[0]],
                                    tools::excerpt(fmt::to_string(fmt::join(group, ", ")))));
    }
    count += rows.size();
    unmatched += misses;
    strangers += strange.size();
    timeless += left.timeless.size();
    encoding.append(left.groups.encoding());
  };
  tools::for_each_block(
      left_file.text, rules,
      [&](tools::line_reader& lines) { return left_file.read(lines, &right); }, join_block);
  clock.lap("stream");

  encoding.warn_if_accents_differ(right.groups.encoding());
  tools::write_note(fmt::format("rows: {} left, {} right, {} matched", count,
                                right.times.size() + timeless_right, count - unmatched));
  if (timeless + timeless_right != 0) {
    tools::write_note(
        fmt::format("rows without a time: {} left, {} right", timeless, timeless_right));
  }
  if (strangers != 0) {
    tools::write_note(fmt::format("left rows whose {} is in no right row: {}",
                                  fmt::join(by.left(), ", "), strangers));
  }
  if (checked) {
    join.check.report();
  }
  clock.report(device.time_used());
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
