// Counts how often each k-mer occurs, and prints how many occur each number of times.
// A dictionary numbers the k-mers, and their counts stay on the device from batch to batch.

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "formats/kmers.hpp"
#include "formats/sequence_reader.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using tools::kmer;
/// A number of times, and how many k-mers occur that often; by the first.
using histogram = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

// Enough to fill a large GPU.
constexpr std::size_t batch_kmers = std::size_t{1} << 24U;

histogram histogram_of(const copse::array<std::uint64_t>& counts) {
  const copse::context& device = counts.context();
  copse::dictionary<std::uint64_t> seen(device);
  const copse::array<copse::row> codes = seen.insert(counts);
  const std::vector<std::uint64_t> times = seen.keys().to_vector();
  const std::vector<std::uint64_t> kmers = copse::count_by(device, codes, seen.size()).to_vector();
  histogram lines;
  for (const copse::row code : copse::argsort(device, times)) {
    lines.emplace_back(times[code], kmers[code]);
  }
  return lines;
}

histogram histogram_on_cpu(const std::unordered_map<kmer, std::uint64_t>& counts) {
  std::map<std::uint64_t, std::uint64_t> lines;
  for (const auto& [value, times] : counts) {
    ++lines[times];
  }
  return {lines.begin(), lines.end()};
}

int kmer_count(cli::command_line& line) {
  std::string path;
  tools::kmer_rule rule;
  bool checked = false;
  line.positional("FILE", path, "FASTA or FASTQ of any size, plain or gzipped; - is stdin");
  line.option("-k", rule.k, "Bases in a k-mer, up to 32", 1, 32);
  line.flag("--canonical", rule.canonical, "Take a k-mer and its reverse complement as one");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();

  tools::phase_clock clock;
  const copse::context device = line.open_device();
  tools::sequence_reader file(path);
  copse::dictionary<kmer> seen(device);
  copse::array<std::uint64_t> counts(device);
  std::unordered_map<kmer, std::uint64_t> cpu_counts;
  clock.lap("start");

  std::vector<kmer> pending;
  const auto count_pending = [&] {
    clock.lap("read");
    const copse::array<copse::row> codes = seen.insert(copse::array<kmer>(device, pending));
    copse::count_by(device, codes, seen.size(), counts);
    clock.lap("count");
    if (checked) {
      for (const kmer value : pending) {
        ++cpu_counts[value];
      }
      clock.lap("check");
    }
    pending.clear();
  };
  for (tools::sequence record; file.next(record);) {
    rule.for_each(record.bases, [&](kmer value) {
      pending.push_back(value);
      if (pending.size() == batch_kmers) {
        count_pending();
      }
    });
  }
  count_pending();
  const histogram lines = histogram_of(counts);
  clock.lap("count");

  tools::write_note(fmt::format("distinct k-mers: {}", seen.size()));
  if (checked) {
    tools::answer_check check;
    check.compare(lines, histogram_on_cpu(cpu_counts));
    check.report();
    clock.lap("check");
  }
  std::string text;
  for (const auto& [times, kmers] : lines) {
    text += fmt::format("{}\t{}\n", times, kmers);
  }
  tools::write_output(text);
  clock.report();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Prints each number of times, and how many k-mers occur that often.",
                  kmer_count);
}
