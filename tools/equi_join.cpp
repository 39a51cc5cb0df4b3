// Joins two CSV files on an integer column: `find_all` gives every partner of a row, and a
// `hash_table` tells whether it has any.

#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "formats/csv_reader.hpp"
#include "formats/join_output.hpp"
#include "formats/number.hpp"
#include "formats/text_list.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/phase_clock.hpp"
#include "support/command_line.hpp"

namespace {

using key = std::int64_t;

// Repeated keys can give a batch billions of matches, so they are fetched 16 MiB at a time.
constexpr std::size_t most_matches = std::size_t{1} << 22U;

/// `keys` has an entry only for the rows that have a key.
struct keyed_rows {
  std::vector<key> keys;
  std::vector<bool> has_key;
  tools::text_list cells;
};

/// What the three kinds of join share.
struct join {
  tools::csv_reader& left_file;
  const keyed_rows& right;
  tools::join_output& output;
  tools::phase_clock& clock;
  bool checked;
  std::unordered_map<key, std::vector<copse::row>> reference{};
  tools::answer_check check{};
  std::size_t left_count = 0;
  std::size_t output_count = 0;

  /// Gives false at the end of the left file.
  bool read_left(keyed_rows& left, bool keep_keyless) {
    left = {};
    while (!left.cells.fills_batch() && left_file.next()) {
      ++left_count;
      const bool has_key = !left_file.key(0).empty();
      if (has_key) {
        left.keys.push_back(tools::parse_number<key>(left_file.key(0), left_file.here()));
      }
      if (has_key || keep_keyless) {
        left.has_key.push_back(has_key);
        left.cells.push_back(tools::left_cells(left_file));
      }
    }
    clock.lap("read");
    return !left.cells.empty();
  }
};

void check_matches(join& job, std::span<const key> keys, const copse::matches& found) {
  copse::matches expected{{0}, {}};
  for (const key wanted : keys) {
    if (const auto known = job.reference.find(wanted); known != job.reference.end()) {
      expected.rows.insert(expected.rows.end(), known->second.begin(), known->second.end());
    }
    expected.offsets.push_back(expected.rows.size());
  }
  job.check.compare(found.offsets, expected.offsets);
  job.check.compare(found.rows, expected.rows);
  job.clock.lap("check");
}

void inner_join(const copse::context& device, join& job) {
  const copse::sorted_index<key> index(device, job.right.keys);
  job.clock.lap("build");
  for (keyed_rows left; job.read_left(left, false);) {
    const std::vector<std::uint32_t> counts = index.count(left.keys);
    for (std::size_t first = 0, end = 0; first < counts.size(); first = end) {
      for (std::size_t total = 0; end < counts.size() && total < most_matches; ++end) {
        total += counts[end];
      }
      const auto keys = std::span(left.keys).subspan(first, end - first);
      const copse::matches found = index.find_all(keys);
      job.clock.lap("search");
      if (job.checked) {
        check_matches(job, keys, found);
      }
      for (std::size_t i = 0; i < keys.size(); ++i) {
        for (std::uint64_t match = found.offsets[i]; match < found.offsets[i + 1]; ++match) {
          job.output.write(left.cells[first + i], job.right.cells[found.rows[match]]);
        }
      }
      job.output_count += found.rows.size();
      job.clock.lap("write");
    }
  }
}

/// Keeps the left rows that have a partner or, for an anti join, those that have none.
void filter_join(const copse::context& device, join& job, bool anti) {
  const copse::hash_table<key> table(device, job.right.keys);
  job.clock.lap("build");
  for (keyed_rows left; job.read_left(left, anti);) {
    const std::vector<std::uint8_t> present = table.contains(left.keys);
    job.clock.lap("search");
    if (job.checked) {
      std::vector<std::uint8_t> expected(left.keys.size());
      for (std::size_t i = 0; i < expected.size(); ++i) {
        expected[i] = job.reference.contains(left.keys[i]) ? 1 : 0;
      }
      job.check.compare(present, expected);
      job.clock.lap("check");
    }
    auto next = present.begin();
    for (std::size_t i = 0; i < left.cells.size(); ++i) {
      const bool has_partner = left.has_key[i] && *next++ != 0;
      if (has_partner != anti) {
        job.output.write(left.cells[i]);
        ++job.output_count;
      }
    }
    job.clock.lap("write");
  }
}

int equi_join(samples::command_line& line) {
  std::string left_path;
  std::string right_path;
  std::string on;
  std::string how = "inner";
  bool checked = false;
  line.positional("LEFT", left_path, "A CSV file of any size; - is stdin");
  line.positional("RIGHT", right_path, "A CSV file that fits in memory");
  line.required_option("--on", on, "The column of integer keys");
  line.choice("--how", how, {"inner", "semi", "anti"},
              "Every pair of rows; the left rows with a partner; or those with none");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();

  tools::phase_clock clock;
  const copse::context device = line.open_device();
  clock.lap("start");

  const bool inner = how == "inner";
  tools::csv_reader left_file(left_path, {on});
  tools::csv_reader right_file(right_path, {on});
  keyed_rows right;
  std::size_t right_count = 0;
  for (; right_file.next(); ++right_count) {
    if (!right_file.key(0).empty()) {
      right.keys.push_back(tools::parse_number<key>(right_file.key(0), right_file.here()));
      if (inner) {
        right.cells.push_back(tools::right_cells(right_file));
      }
    }
  }
  clock.lap("read");

  tools::join_output output(left_file, inner ? &right_file : nullptr);
  join job{left_file, right, output, clock, checked};
  if (checked) {
    for (copse::row row = 0; row < right.keys.size(); ++row) {
      job.reference[right.keys[row]].push_back(row);
    }
    clock.lap("check");
  }
  if (inner) {
    inner_join(device, job);
  } else {
    filter_join(device, job, how == "anti");
  }
  output.flush();

  tools::write_note(fmt::format("rows: {} left, {} right, {} written", job.left_count, right_count,
                                job.output_count));
  if (checked) {
    job.check.report();
  }
  clock.report();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return samples::run(argc, argv, "Joins two CSV files on a column of integers.", equi_join);
}
