// Counts how many of each read's k-mers occur in a reference. The kernel in kmer_match.cl forms
// them and searches a `hash_table` itself, so that they are never stored.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/hash_table.hpp>
#include <copse/kernel.hpp>
#include <copse/program.hpp>

#include "cli/command_line.hpp"
#include "device/kmer_batches.hpp"
#include "device/shared_device.hpp"
#include "formats/sequence_reader.hpp"
#include "kmer_match_sources.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/output_lines.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using tools::kmer;
using tools::kmer_rule;

// K-mers to a work-item: a short read is one stretch, and a long one is shared out.
constexpr std::size_t stretch_kmers = 128;
// K-mers to an insert: so many that the table seldom grows.
constexpr std::size_t insert_kmers = std::size_t{1} << 24U;

struct tally {
  std::uint32_t kmers = 0;
  std::uint32_t found = 0;

  friend bool operator==(const tally&, const tally&) = default;
};

/// Also gives the k-mers to `copy`, if there is one.
copse::hash_table<kmer> index_reference(tools::shared_device& device, tools::text_file& file,
                                        kmer_rule rule, std::vector<kmer>* copy) {
  std::optional<copse::hash_table<kmer>> table;
  tools::buffer<kmer> pending;
  const auto insert_pending = [&](const copse::context& context) {
    if (copy != nullptr) {
      copy->insert(copy->end(), pending.begin(), pending.end());
    }
    (table ? *table : table.emplace(context))
        .insert(pending, std::vector<copse::row>(pending.size()));
    pending.clear();
  };
  std::mutex adding;
  const auto add = [&](std::span<const kmer> batch) {
    const std::lock_guard lock(adding);
    pending.append(batch);
    if (pending.size() >= insert_kmers) {
      device.use(insert_pending);
    }
  };
  tools::for_each_block(file, tools::sequence_rules(), tools::read_sequences,
                        [&](const tools::sequences& records, tools::block_output&) {
                          tools::in_kmer_batches(records.bases, rule, add);
                        });
  device.use(insert_pending);
  return std::move(table).value();
}

std::vector<tally> match(tools::shared_device& device, const copse::kernel& match_kmers,
                         const copse::hash_table<kmer>& table, const tools::text_list& reads,
                         kmer_rule rule) {
  // Stretches overlap by k - 1 bases, so that each k-mer lies in just one.
  std::vector<cl_uint2> stretches;
  std::vector<std::size_t> owners;
  for (std::size_t read = 0; read < reads.size(); ++read) {
    const std::size_t end = reads.offsets[read + 1];
    for (std::size_t first = reads.offsets[read]; first + rule.k <= end; first += stretch_kmers) {
      const std::size_t stop = std::min(first + stretch_kmers + rule.k - 1, end);
      stretches.push_back({{static_cast<cl_uint>(first), static_cast<cl_uint>(stop)}});
      owners.push_back(read);
    }
  }

  const std::vector<cl_uint2> parts = device.use([&](const copse::context& context) {
    const copse::array<char> bases(context, reads.characters);
    const copse::array<cl_uint2> bounds(context, stretches);
    copse::array<cl_uint2> tallies(context, bounds.size());
    match_kmers(copse::at_least(bounds.size()), table, bases, bounds, tallies,
                static_cast<std::uint32_t>(bounds.size()), rule.k, rule.canonical ? 1U : 0U);
    return tallies.to_vector();
  });

  std::vector<tally> totals(reads.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    totals[owners[i]].kmers += parts[i].s[0];
    totals[owners[i]].found += parts[i].s[1];
  }
  return totals;
}

std::vector<tally> match_on_cpu(const std::vector<kmer>& sorted, const tools::text_list& reads,
                                kmer_rule rule) {
  std::vector<tally> totals(reads.size());
  for (std::size_t read = 0; read < totals.size(); ++read) {
    rule.for_each(reads[read], [&](kmer value) {
      ++totals[read].kmers;
      totals[read].found += std::binary_search(sorted.begin(), sorted.end(), value) ? 1U : 0U;
    });
  }
  return totals;
}

int kmer_match(cli::command_line& line) {
  std::string reference_path;
  std::string reads_path;
  kmer_rule rule;
  bool checked = false;
  line.positional("REFERENCE", reference_path, "FASTA or FASTQ, plain or gzipped");
  line.positional("READS", reads_path, "The same, of any size; - is stdin");
  line.option("-k", rule.k, "Bases in a k-mer, up to 32", 1, 32);
  line.flag("--canonical", rule.canonical, "Take a k-mer and its reverse complement as one");
  line.flag("--check", checked, "Compare every answer with the CPU's");
  line.parse();

  tools::phase_clock clock;
  tools::shared_device device(line);
  tools::text_file reference_file(reference_path, tools::longest_sequence);
  tools::text_file reads_file(reads_path, tools::longest_sequence);
  std::vector<kmer> sorted;
  const copse::hash_table<kmer> table =
      index_reference(device, reference_file, rule, checked ? &sorted : nullptr);
  const copse::kernel match_kmers(copse::program::from_sources(device.get(), kmer_match_sources()),
                                  "match_kmers");
  clock.lap("build");
  tools::write_note(fmt::format("distinct k-mers: {}", table.size()));
  if (checked) {
    std::sort(sorted.begin(), sorted.end());
    sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
    if (sorted.size() != table.size()) {
      throw std::runtime_error(fmt::format("check failed: the CPU counts {}", sorted.size()));
    }
    clock.lap("check");
  }

  tools::answer_check check;
  std::atomic<std::size_t> count = 0;
  const auto match_block = [&](const tools::sequences& reads, tools::block_output& output) {
    const std::vector<tally> totals = match(device, match_kmers, table, reads.bases, rule);
    if (checked) {
      check.compare(totals, match_on_cpu(sorted, reads.bases, rule));
    }
    for (std::size_t read = 0; read < totals.size(); ++read) {
      tools::append_line(output.text, reads.names[read], '\t', totals[read].kmers, '\t',
                         totals[read].found);
    }
    count += totals.size();
  };
  tools::for_each_block(reads_file, tools::sequence_rules(), tools::read_sequences, match_block);
  clock.lap("stream");

  tools::write_note(fmt::format("reads: {}", count.load()));
  if (checked) {
    check.report();
  }
  clock.report(device.time_used());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Prints each read's name, its number of k-mers, and how many of them the "
                  "reference has.",
                  kmer_match);
}
