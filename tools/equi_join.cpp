// Joins two CSV files on equal keys. A `joiner` holds the right file's keys, and each block of the
// left file probes it.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/group_by.hpp>
#include <copse/join.hpp>

#include "cli/command_line.hpp"
#include "cli/paired_columns.hpp"
#include "device/bounded_parts.hpp"
#include "device/csv_keys.hpp"
#include "device/shared_device.hpp"
#include "formats/join_output.hpp"
#include "parallel/concatenate.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/output_lines.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using copse::how;
using key_list = std::vector<copse::column>;

bool lists_pairs(how kind) { return kind != how::semi && kind != how::anti; }

struct keyed_rows {
  tools::csv_keys keys;
  /// Each row's part of an output row.
  tools::text_list cells{};
  /// For the right rows of an outer join, their keys in the left columns.
  tools::text_list keys_as_left{};
};

keyed_rows read_right(tools::text_file& file, const tools::csv_header& header,
                      const tools::csv_header& left_header, tools::key_kind keys, how kind) {
  std::vector<keyed_rows> parts =
      tools::parse_blocks(file, tools::csv_rules(header), [&](tools::line_reader& lines) {
        keyed_rows part{{keys, header.key_columns.size()}};
        for (tools::csv_reader rows(header, lines); rows.next();) {
          part.keys.read(rows);
          if (lists_pairs(kind)) {
            tools::add_right_cells(rows, part.cells);
          }
          if (kind == how::outer) {
            tools::add_keys_as_left_cells(left_header, rows, part.keys_as_left);
          }
        }
        return part;
      });
  return {tools::csv_keys(tools::addresses_of(parts, &keyed_rows::keys)),
          tools::concatenate_texts(parts, &keyed_rows::cells),
          tools::concatenate_texts(parts, &keyed_rows::keys_as_left)};
}

/// Tells how many partners left rows have at most, so that their pairs can be listed in parts.
class partner_counter {
 public:
  partner_counter(const copse::context& device, const key_list& right, how kind)
      : most_(lists_pairs(kind) ? static_cast<std::uint32_t>(right[0].size()) : 1) {
    // If no key has more partners than this, every left row is assumed to have the most. The parts
    // are then still long, and no probe is needed to count.
    constexpr std::uint32_t few_partners = 32;
    if (most_ > few_partners) {
      const copse::groups groups = copse::group_by(device, right);
      sizes_ = groups.count().values<std::uint32_t>().to_vector();
      most_ = std::ranges::max(sizes_);
      if (most_ > few_partners) {
        distinct_.emplace(device, groups.keys());
      }
    }
  }

  [[nodiscard]] std::vector<std::uint32_t> count(tools::shared_device& device,
                                                 const key_list& left) const {
    std::vector<std::uint32_t> counts(left[0].size(), most_);
    if (distinct_) {
      const std::vector<copse::row> groups = device.use([&](const copse::context&) {
        return distinct_->probe(left, how::left).right.to_vector();
      });
      std::ranges::transform(groups, counts.begin(), [&](copse::row group) {
        return group == copse::npos ? 0 : sizes_[group];
      });
    }
    return counts;
  }

 private:
  std::uint32_t most_;
  /// The number of right rows with each distinct key.
  std::vector<std::uint32_t> sizes_;
  std::optional<copse::joiner> distinct_;
};

/// For `--check`.
class cpu_joiner {
 public:
  explicit cpu_joiner(const tools::csv_keys& right) {
    for (copse::row row = 0; row < right.size(); ++row) {
      if (const auto key = right.at(row)) {
        rows_[*key].push_back(row);
      }
    }
  }

  /// Of `count` left rows from `first` on.
  [[nodiscard]] copse::row_pairs probe(const tools::csv_keys& left, std::size_t first,
                                       std::size_t count, how kind) const {
    copse::row_pairs pairs;
    for (copse::row row = 0; row < count; ++row) {
      const auto key = left.at(first + row);
      const auto known = key ? rows_.find(*key) : rows_.end();
      if (known != rows_.end() && lists_pairs(kind)) {
        pairs.left.insert(pairs.left.end(), known->second.size(), row);
        pairs.right.insert(pairs.right.end(), known->second.begin(), known->second.end());
      } else if (known != rows_.end() ? kind == how::semi
                                      : kind == how::anti || kind == how::left) {
        pairs.left.push_back(row);
        pairs.right.resize(lists_pairs(kind) ? pairs.left.size() : 0, copse::npos);
      }
    }
    return pairs;
  }

 private:
  std::map<std::vector<std::string>, std::vector<copse::row>> rows_;
};

/// The right file, prepared for the blocks of the left one.
class file_join {
 public:
  file_join(tools::shared_device& device, const keyed_rows& right, std::string empty_cells,
            how kind, bool checked)
      : device_(device),
        right_(right),
        empty_cells_(std::move(empty_cells)),
        kind_(kind == how::outer ? how::left : kind),
        joiner_(device.get(), right.keys.columns(device.get())),
        counter_(device.get(), right.keys.columns(device.get()), kind),
        partnered_(right.keys_as_left.size()) {
    if (checked) {
      reference_.emplace(right.keys);
    }
  }

  /// Many threads may call it at once.
  void join(const keyed_rows& left, tools::block_output& output) {
    const key_list keys = left.keys.columns(device_.get());
    const auto join_part = [&](std::size_t first, std::size_t count) {
      const copse::row_pairs pairs = probe(keys, first, count);
      if (reference_) {
        const copse::row_pairs expected = reference_->probe(left.keys, first, count, kind_);
        check_.compare(pairs.left, expected.left);
        check_.compare(pairs.right, expected.right);
      }
      write(left, first, pairs, output);
    };
    tools::in_bounded_parts(counter_.count(device_, keys), join_part);
    output.await_turn();
    left_rows_ += left.keys.size();
    left_encoding_.append(left.keys.encoding());
  }

  /// Writes the right rows that an outer join has left over, and the counts.
  void finish() {
    tools::write_lines(partnered_.size(), [&](std::size_t row, tools::buffer<char>& text) {
      if (!partnered_[row]) {
        tools::append_line(text, right_.keys_as_left[row], right_.cells[row]);
        ++written_;
      }
    });
    left_encoding_.warn_if_accents_differ(right_.keys.encoding());
    tools::write_note(fmt::format("rows: {} left, {} right, {} written", left_rows_, joiner_.size(),
                                  written_.load()));
    if (reference_) {
      check_.report();
    }
  }

 private:
  copse::row_pairs probe(key_list keys, std::size_t first, std::size_t count) {
    for (copse::column& column : keys) {
      column = column.slice(first, count);
    }
    return device_.use([&](const copse::context&) {
      const copse::array_row_pairs pairs = joiner_.probe(keys, kind_);
      return copse::row_pairs{pairs.left.to_vector(), pairs.right.to_vector()};
    });
  }

  void write(const keyed_rows& left, std::size_t first, const copse::row_pairs& pairs,
             tools::block_output& output) {
    const auto left_cells = [&](std::size_t i) { return left.cells[first + pairs.left[i]]; };
    tools::append_pairs(output, left_cells, right_.cells, pairs.right, empty_cells_);
    for (std::size_t i = 0; !lists_pairs(kind_) && i < pairs.left.size(); ++i) {
      tools::append_line(output.text, left_cells(i));
    }
    for (std::size_t i = 0; !partnered_.empty() && i < pairs.right.size(); ++i) {
      // A write would take the cache line from the other cores, even if it changed nothing.
      if (const copse::row row = pairs.right[i]; row != copse::npos && !partnered_[row]) {
        partnered_[row].store(true, std::memory_order_relaxed);
      }
    }
    written_ += pairs.left.size();
  }

  tools::shared_device& device_;
  const keyed_rows& right_;
  std::string empty_cells_;
  /// How each block is joined. For an outer join it is a left join, and `finish` adds the rest.
  how kind_;
  copse::joiner joiner_;
  partner_counter counter_;
  std::optional<cpu_joiner> reference_;
  tools::answer_check check_;
  /// For each right row of an outer join.
  std::vector<std::atomic<bool>> partnered_;
  tools::key_encoding left_encoding_;
  std::size_t left_rows_ = 0;
  std::atomic<std::size_t> written_ = 0;
};

int equi_join(cli::command_line& line) {
  // In the order of `copse::how`.
  const std::vector<std::string> hows{"inner", "left", "outer", "semi", "anti"};
  std::string left_path;
  std::string right_path;
  std::string how_name = "inner";
  bool as_text = false;
  bool checked = false;
  line.positional("LEFT", left_path, "A CSV file of any size; - is stdin");
  line.positional("RIGHT", right_path, "A CSV file that fits in memory");
  cli::paired_columns on(line, "on", "A column of the key; repeat it for several");
  line.flag("--text", as_text, "Compare keys as text, not as integers");
  line.choice(
      "--how", how_name, hows,
      "inner: every pair of rows; left: also the left rows without a partner; outer: also such "
      "right rows; semi: only the left rows with a partner; anti: those with none");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();
  if (on.left().empty()) {
    cli::command_line::refuse("--on is required, or --left-on with --right-on");
  }
  const auto kind = static_cast<how>(std::ranges::find(hows, how_name) - hows.begin());
  const tools::key_kind keys = as_text ? tools::key_kind::text : tools::key_kind::integer;

  tools::phase_clock clock;
  tools::shared_device device(line);
  tools::text_file left_file(left_path);
  const tools::csv_header left_header(left_file, on.left());
  tools::text_file right_file(right_path);
  const tools::csv_header right_header(right_file, on.right());
  const keyed_rows right = read_right(right_file, right_header, left_header, keys, kind);
  clock.lap("read");
  device.wait();
  clock.lap("start");
  file_join join(device, right, tools::empty_right_cells(right_header), kind, checked);
  clock.lap("build");

  tools::block_rules rules = tools::csv_rules(left_header);
  rules.heading = tools::joined_header(left_header, lists_pairs(kind) ? &right_header : nullptr);
  const auto read_left = [&](tools::line_reader& lines) {
    keyed_rows left{{keys, left_header.key_columns.size(), &right.keys}};
    left.cells.characters.reserve(lines.bytes_left());
    for (tools::csv_reader rows(left_header, lines); rows.next();) {
      left.keys.read(rows);
      tools::add_left_cells(rows, left.cells);
    }
    return left;
  };
  tools::for_each_block(left_file, rules, read_left,
                        [&](const keyed_rows& left, auto& output) { join.join(left, output); });
  join.finish();
  clock.lap("stream");
  clock.report(device.time_used());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Joins two CSV files on equal keys.", equi_join);
}
