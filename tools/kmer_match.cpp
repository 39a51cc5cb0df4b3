// Counts how many of each read's k-mers occur in a reference. The kernel in kmer_match.cl forms
// them and searches a `hash_table` itself, so that they are never stored.

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "formats/kmers.hpp"
#include "formats/sequence_reader.hpp"
#include "formats/text_list.hpp"
#include "kmer_match_sources.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/phase_clock.hpp"

namespace {

using tools::kmer;
using tools::kmer_rule;

// K-mers to a work-item: a short read is one stretch, and a long one is shared out.
constexpr std::size_t stretch_kmers = 128;
// K-mers to an insert, and bases to a launch: enough to fill a large GPU.
constexpr std::size_t batch_size = std::size_t{1} << 24U;

struct tally {
  std::uint32_t kmers = 0;
  std::uint32_t found = 0;

  friend bool operator==(const tally&, const tally&) = default;
};

struct read_batch {
  tools::text_list names;
  std::string bases;
  /// Where each read starts in `bases`, and where the last ends.
  std::vector<std::uint32_t> offsets{0};
};

read_batch read_reads(tools::sequence_reader& file) {
  read_batch batch;
  for (tools::sequence read;
       batch.bases.size() < batch_size && !batch.names.fills_batch() && file.next(read);) {
    batch.names.push_back(read.name);
    batch.bases += read.bases;
    batch.offsets.push_back(static_cast<std::uint32_t>(batch.bases.size()));
  }
  return batch;
}

/// Also gives the k-mers to `copy`, if there is one.
copse::hash_table<kmer> index_reference(const copse::context& device, tools::sequence_reader& file,
                                        kmer_rule rule, std::vector<kmer>* copy,
                                        tools::phase_clock& clock) {
  copse::hash_table<kmer> table(device);
  std::vector<kmer> pending;
  const auto insert_pending = [&] {
    if (copy != nullptr) {
      copy->insert(copy->end(), pending.begin(), pending.end());
    }
    clock.lap("read");
    table.insert(pending, std::vector<copse::row>(pending.size()));
    pending.clear();
    clock.lap("build");
  };
  for (tools::sequence record; file.next(record);) {
    rule.for_each(record.bases, [&](kmer value) {
      pending.push_back(value);
      if (pending.size() == batch_size) {
        insert_pending();
      }
    });
  }
  insert_pending();
  return table;
}

std::vector<tally> match(const copse::kernel& match_kmers, const copse::hash_table<kmer>& table,
                         const read_batch& reads, kmer_rule rule) {
  // Stretches overlap by k - 1 bases, so that each k-mer lies in just one.
  std::vector<cl_uint2> stretches;
  std::vector<std::size_t> owners;
  for (std::size_t read = 0; read < reads.names.size(); ++read) {
    const std::size_t end = reads.offsets[read + 1];
    for (std::size_t first = reads.offsets[read]; first + rule.k <= end; first += stretch_kmers) {
      const std::size_t stop = std::min(first + stretch_kmers + rule.k - 1, end);
      stretches.push_back({{static_cast<cl_uint>(first), static_cast<cl_uint>(stop)}});
      owners.push_back(read);
    }
  }

  const copse::context& device = table.context();
  const copse::array<char> bases(device, reads.bases);
  const copse::array<cl_uint2> bounds(device, stretches);
  copse::array<cl_uint2> tallies(device, bounds.size());
  match_kmers(copse::at_least(bounds.size()), table, bases, bounds, tallies,
              static_cast<std::uint32_t>(bounds.size()), rule.k, rule.canonical ? 1U : 0U);

  std::vector<tally> totals(reads.names.size());
  auto owner = owners.begin();
  for (const cl_uint2 part : tallies.read()) {
    tally& total = totals[*owner++];
    total.kmers += part.s[0];
    total.found += part.s[1];
  }
  return totals;
}

std::vector<tally> match_on_cpu(const std::vector<kmer>& sorted, const read_batch& reads,
                                kmer_rule rule) {
  std::vector<tally> totals(reads.names.size());
  for (std::size_t read = 0; read < totals.size(); ++read) {
    const auto bases = std::string_view(reads.bases).substr(0, reads.offsets[read + 1]);
    rule.for_each(bases.substr(reads.offsets[read]), [&](kmer value) {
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
  const copse::context device = line.open_device();
  tools::sequence_reader reference_file(reference_path);
  tools::sequence_reader reads_file(reads_path);
  const copse::kernel match_kmers(copse::program::from_sources(device, kmer_match_sources()),
                                  "match_kmers");
  clock.lap("start");

  std::vector<kmer> sorted;
  const copse::hash_table<kmer> table =
      index_reference(device, reference_file, rule, checked ? &sorted : nullptr, clock);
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
  std::size_t count = 0;
  for (read_batch reads; reads = read_reads(reads_file), !reads.names.empty();) {
    clock.lap("read");
    const std::vector<tally> totals = match(match_kmers, table, reads, rule);
    clock.lap("search");
    if (checked) {
      check.compare(totals, match_on_cpu(sorted, reads, rule));
      clock.lap("check");
    }
    std::string text;
    for (std::size_t read = 0; read < totals.size(); ++read) {
      text +=
          fmt::format("{}\t{}\t{}\n", reads.names[read], totals[read].kmers, totals[read].found);
    }
    tools::write_output(text);
    count += totals.size();
    clock.lap("write");
  }

  tools::write_note(fmt::format("reads: {}", count));
  if (checked) {
    check.report();
  }
  clock.report();
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Prints each read's name, its number of k-mers, and how many of them the "
                  "reference has.",
                  kmer_match);
}
