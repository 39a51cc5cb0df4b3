// Finds the records of two BED files that overlap. An `overlap_joiner` holds B's records by their
// chromosome, and each block of A probes it.

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <fmt/core.h>
#include <copse/overlap_join.hpp>

#include "cli/command_line.hpp"
#include "device/bounded_parts.hpp"
#include "device/host_column.hpp"
#include "device/shared_device.hpp"
#include "formats/bed_reader.hpp"
#include "parallel/concatenate.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/output_lines.hpp"
#include "reporting/phase_clock.hpp"

namespace {

struct features {
  /// With the tab that parts a record of A from what follows it.
  tools::text_list lines;
  tools::text_list chromosomes;
  tools::buffer<std::int64_t> starts;
  tools::buffer<std::int64_t> ends;
};

features read_features(tools::bed_reader& reader, tools::line_reader& lines, bool is_a) {
  features found;
  found.lines.characters.reserve(lines.bytes_left());
  for (tools::bed_record record; reader.next(lines, record);) {
    found.lines.characters.append(record.line);
    found.lines.push_back(is_a ? "\t" : "");
    found.chromosomes.push_back(record.chromosome);
    // As in bedtools, a record without length meets the bases on both its sides.
    const std::int64_t margin = record.start == record.end ? 1 : 0;
    found.starts.push_back(record.start - margin);
    found.ends.push_back(record.end + margin);
  }
  return found;
}

features read_b(tools::text_file& file) {
  tools::bed_reader reader;
  std::vector<features> parts = tools::parse_blocks(
      file, reader.rules(), [&](auto& lines) { return read_features(reader, lines, false); });
  return {tools::concatenate_texts(parts, &features::lines),
          tools::concatenate_texts(parts, &features::chromosomes),
          tools::concatenate(parts, &features::starts), tools::concatenate(parts, &features::ends)};
}

struct feature_columns {
  feature_columns(const copse::context& device, const features& records)
      : chromosomes(tools::host_column(device, records.chromosomes).to_device()),
        starts(device, records.starts),
        ends(device, records.ends) {}

  copse::column chromosomes;
  copse::column starts;
  copse::column ends;
};

/// For `--check`: it scans from the first record that reaches a query.
class cpu_overlaps {
 public:
  explicit cpu_overlaps(const features& known) : known_(known) {
    for (copse::row row = 0; row < known.starts.size(); ++row) {
      by_chromosome_[known.chromosomes[row]].push_back({known.starts[row], row, 0});
    }
    for (auto& [name, entries] : by_chromosome_) {
      std::ranges::stable_sort(entries, {}, &entry::start);
      std::int64_t reach = 0;
      for (entry& one : entries) {
        one.reach = reach = std::max(reach, known.ends[one.row]);
      }
    }
  }

  /// The known records that meet each of `count` others from `first` on.
  [[nodiscard]] copse::row_pairs probe(const features& asked, std::size_t first,
                                       std::size_t count) const {
    copse::row_pairs pairs;
    for (copse::row i = 0; i < count; ++i) {
      const auto chromosome = by_chromosome_.find(asked.chromosomes[first + i]);
      if (chromosome == by_chromosome_.end()) {
        continue;
      }
      const std::vector<entry>& entries = chromosome->second;
      const std::int64_t start = asked.starts[first + i];
      for (auto one = std::ranges::upper_bound(entries, start, {}, &entry::reach);
           one != entries.end() && one->start < asked.ends[first + i]; ++one) {
        if (known_.ends[one->row] > start) {
          pairs.left.push_back(i);
          pairs.right.push_back(one->row);
        }
      }
    }
    return pairs;
  }

 private:
  struct entry {
    std::int64_t start;
    copse::row row;
    std::int64_t reach;
  };

  const features& known_;
  std::map<std::string_view, std::vector<entry>> by_chromosome_;
};

/// B, prepared for the blocks of A.
class overlap_search {
 public:
  overlap_search(tools::shared_device& device, const features& b, bool checked)
      : overlap_search(device, b, feature_columns(device.get(), b)) {
    if (checked) {
      reference_.emplace(b);
    }
  }

  /// Many threads may call it at once.
  void search(const features& a, bool counting, tools::block_output& output) {
    std::vector<std::uint32_t> counts;
    const feature_columns columns = device_.use([&](const copse::context& device) {
      feature_columns uploaded(device, a);
      counts = joiner_.count(uploaded.chromosomes, uploaded.starts, uploaded.ends).to_vector();
      strangers_ += chromosomes_.probe(uploaded.chromosomes, copse::how::anti).left.size();
      records_ += counts.size();
      return uploaded;
    });
    for (std::size_t i = 0; counting && i < counts.size(); ++i) {
      if (reference_) {
        check_.compare<std::size_t>({counts[i]}, {reference_->probe(a, i, 1).right.size()});
      }
      tools::append_line(output.text, a.lines[i], counts[i]);
    }
    if (!counting) {
      tools::in_bounded_parts(counts, [&](std::size_t first, std::size_t count) {
        list(a, columns, first, count, output);
      });
    }
  }

  void report() const {
    tools::write_note(fmt::format("records: {} in A, {} in B", records_, joiner_.size()));
    if (strangers_ != 0) {
      tools::write_note(fmt::format("records of A on a chromosome that B lacks: {}", strangers_));
    }
    if (reference_) {
      check_.report();
    }
  }

 private:
  overlap_search(tools::shared_device& device, const features& b, const feature_columns& columns)
      : device_(device),
        b_(b),
        joiner_(device.get(), columns.chromosomes, columns.starts, columns.ends,
                {.half_open = true}),
        chromosomes_(device.get(), columns.chromosomes) {}

  void list(const features& a, const feature_columns& columns, std::size_t first, std::size_t count,
            tools::block_output& output) {
    const copse::row_pairs pairs = device_.use([&](const copse::context&) {
      const copse::array_row_pairs found =
          joiner_.probe(columns.chromosomes.slice(first, count), columns.starts.slice(first, count),
                        columns.ends.slice(first, count));
      return copse::row_pairs{found.left.to_vector(), found.right.to_vector()};
    });
    if (reference_) {
      const copse::row_pairs expected = reference_->probe(a, first, count);
      check_.compare(pairs.left, expected.left);
      check_.compare(pairs.right, expected.right);
    }
    tools::append_pairs(
        output, [&](std::size_t i) { return a.lines[first + pairs.left[i]]; }, b_.lines,
        pairs.right);
  }

  tools::shared_device& device_;
  const features& b_;
  copse::overlap_joiner joiner_;
  copse::joiner chromosomes_;
  std::optional<cpu_overlaps> reference_;
  tools::answer_check check_;
  /// These two change only while the device is held.
  std::size_t records_ = 0;
  std::size_t strangers_ = 0;
};

int bed_overlap(cli::command_line& line) {
  std::string a_path;
  std::string b_path;
  bool counting = false;
  bool checked = false;
  line.positional("A", a_path, "A BED file of any size, plain or gzipped; - is stdin");
  line.positional("B", b_path, "One that fits in memory");
  line.flag("--count", counting, "Print each record of A once, with its number of overlaps");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();

  tools::phase_clock clock;
  tools::shared_device device(line);
  tools::text_file a_file(a_path);
  tools::text_file b_file(b_path);
  const features b = read_b(b_file);
  clock.lap("read");
  device.wait();
  clock.lap("start");
  overlap_search overlaps(device, b, checked);
  clock.lap("build");

  tools::bed_reader reader;
  tools::for_each_block(
      a_file, reader.rules(), [&](auto& lines) { return read_features(reader, lines, true); },
      [&](const features& a, auto& output) { overlaps.search(a, counting, output); });
  clock.lap("stream");
  overlaps.report();
  clock.report(device.time_used());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Prints each record of A beside each record of B that it overlaps.",
                  bed_overlap);
}
