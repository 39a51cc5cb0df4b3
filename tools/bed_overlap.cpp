// Finds the records of two BED files that overlap. A dictionary numbers the chromosomes, so that
// one `interval_index` of (chromosome, position) holds them all.

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "formats/bed_reader.hpp"
#include "formats/text_list.hpp"
#include "matching/bounded_parts.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using locus = copse::pair<copse::row, std::int64_t>;

struct features {
  /// Reads one batch, or the whole file.
  features(tools::bed_reader& file, bool whole) {
    for (tools::bed_record record; (whole || !lines.fills_batch()) && file.next(record);) {
      // As in bedtools, a record without length meets the bases on both its sides.
      const std::int64_t margin = record.start == record.end ? 1 : 0;
      lines.push_back(record.line);
      chromosomes.emplace_back(record.chromosome);
      starts.push_back({0, record.start - margin});
      ends.push_back({0, record.end + margin});
    }
  }

  void place_on(const std::vector<copse::row>& codes) {
    for (std::size_t i = 0; i < codes.size(); ++i) {
      starts[i].first = ends[i].first = codes[i];
    }
  }

  tools::text_list lines;
  std::vector<std::string> chromosomes;
  std::vector<locus> starts;
  std::vector<locus> ends;
};

/// For `--check`: it scans from the first record that reaches a query.
class cpu_overlaps {
 public:
  explicit cpu_overlaps(const features& known) : known_(known) {
    for (copse::row row = 0; row < known.starts.size(); ++row) {
      by_chromosome_[known.chromosomes[row]].push_back({known.starts[row].second, row, 0});
    }
    for (auto& [name, entries] : by_chromosome_) {
      std::ranges::stable_sort(entries, {}, &entry::start);
      std::int64_t reach = 0;
      for (entry& one : entries) {
        one.reach = reach = std::max(reach, known.ends[one.row].second);
      }
    }
  }

  std::vector<copse::row> rows_for(const features& asked, std::size_t i) {
    const std::vector<entry>& entries = by_chromosome_[asked.chromosomes[i]];
    std::vector<copse::row> rows;
    for (auto one = std::ranges::upper_bound(entries, asked.starts[i].second, {}, &entry::reach);
         one != entries.end() && one->start < asked.ends[i].second; ++one) {
      if (known_.ends[one->row].second > asked.starts[i].second) {
        rows.push_back(one->row);
      }
    }
    return rows;
  }

 private:
  struct entry {
    std::int64_t start;
    copse::row row;
    std::int64_t reach;
  };

  const features& known_;
  std::map<std::string, std::vector<entry>> by_chromosome_;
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
  const copse::context device = line.open_device();
  clock.lap("start");
  tools::bed_reader a_file(a_path);
  tools::bed_reader b_file(b_path);
  features b(b_file, true);
  clock.lap("read");
  copse::dictionary<std::string> chromosomes(device);
  b.place_on(chromosomes.insert(b.chromosomes));
  const copse::interval_index<locus> index(device, b.starts, b.ends, {.half_open = true});
  clock.lap("build");
  std::optional<cpu_overlaps> reference;
  if (checked) {
    reference.emplace(b);
  }

  tools::answer_check check;
  std::size_t records = 0;
  std::size_t strangers = 0;
  std::string text;
  for (features a(a_file, false); !a.lines.empty(); a = features(a_file, false)) {
    clock.lap("read");
    const std::vector<copse::row> codes = chromosomes.find(a.chromosomes);
    a.place_on(codes);
    records += codes.size();
    strangers += static_cast<std::size_t>(std::ranges::count(codes, copse::npos));
    const std::vector<std::uint32_t> counts = index.count_overlaps(a.starts, a.ends);
    clock.lap("search");
    for (std::size_t i = 0; counting && i < counts.size(); ++i) {
      if (reference) {
        check.compare<std::size_t>({counts[i]}, {reference->rows_for(a, i).size()});
      }
      text.append(a.lines[i]).append("\t").append(std::to_string(counts[i])) += '\n';
    }
    const auto list = [&](std::size_t first, std::size_t size) {
      const copse::row_pairs pairs =
          copse::pairs_of(device, index.overlaps(std::span(a.starts).subspan(first, size),
                                                 std::span(a.ends).subspan(first, size)));
      clock.lap("search");
      if (reference) {
        std::vector<copse::row> rows;
        for (std::size_t i = first; i < first + size; ++i) {
          std::ranges::copy(reference->rows_for(a, i), std::back_inserter(rows));
        }
        check.compare(pairs.right, rows);
        clock.lap("check");
      }
      for (std::size_t i = 0; i < pairs.left.size(); ++i) {
        text.append(a.lines[first + pairs.left[i]]).append("\t").append(b.lines[pairs.right[i]]) +=
            '\n';
        if (text.size() >= std::size_t{1} << 20U) {
          tools::write_output(text);
        }
      }
      clock.lap("write");
    };
    if (!counting) {
      tools::in_bounded_parts(counts, list);
    }
    tools::write_output(text);
    clock.lap("write");
  }

  tools::write_note(fmt::format("records: {} in A, {} in B", records, index.size()));
  if (strangers != 0) {
    tools::write_note(fmt::format("records of A on a chromosome that B lacks: {}", strangers));
  }
  if (checked) {
    check.report();
  }
  clock.report();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Prints each record of A beside each record of B that it overlaps.",
                  bed_overlap);
}
