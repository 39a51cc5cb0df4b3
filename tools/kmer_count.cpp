// Counts how often each k-mer occurs, and prints how many occur each number of times.
// A dictionary numbers the k-mers, and their counts stay on the device from batch to batch.

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/sort.hpp>

#include "cli/command_line.hpp"
#include "device/key_counter.hpp"
#include "device/kmer_batches.hpp"
#include "device/shared_device.hpp"
#include "formats/sequence_reader.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/output_lines.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using tools::kmer;
/// A number of times, and how many k-mers occur that often; by the first.
using histogram = std::vector<std::pair<std::uint64_t, std::uint64_t>>;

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
  tools::shared_device device(line);
  tools::text_file file(path, tools::longest_sequence);
  std::optional<tools::key_counter<kmer>> counter;
  std::unordered_map<kmer, std::uint64_t> cpu_counts;
  const auto count_batch = [&](std::span<const kmer> batch) {
    device.use([&](const copse::context& context) {
      (counter ? *counter : counter.emplace(context)).add(copse::array<kmer>(context, batch));
      for (std::size_t i = 0; checked && i < batch.size(); ++i) {
        ++cpu_counts[batch[i]];
      }
    });
  };
  tools::for_each_block(file, tools::sequence_rules(), tools::read_sequences,
                        [&](const tools::sequences& records, tools::block_output&) {
                          tools::in_kmer_batches(records.bases, rule, count_batch);
                        });
  clock.lap("stream");
  const copse::array<std::uint64_t>& counts = counter.value().counts();
  const histogram lines = histogram_of(counts);
  clock.lap("sort");

  tools::write_note(fmt::format("distinct k-mers: {}", counts.size()));
  if (checked) {
    tools::answer_check check;
    check.compare(lines, histogram_on_cpu(cpu_counts));
    check.report();
    clock.lap("check");
  }
  tools::write_lines(lines.size(), [&](std::size_t i, tools::buffer<char>& text) {
    tools::append_line(text, lines[i].first, '\t', lines[i].second);
  });
  clock.report(device.time_used());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv, "Prints each number of times, and how many k-mers occur that often.",
                  kmer_count);
}
