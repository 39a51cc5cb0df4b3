// FASTA and FASTQ.

#include <string>

#include "formats/sequence_reader.hpp"
#include "fuzz_input.hpp"

namespace {

std::string as_fasta(std::string_view content) {
  tools::sequence_reader file(as_file(content));
  std::string fasta;
  for (tools::sequence record; file.next(record);) {
    expect(record.name.find_first_of("\t\r\n") == std::string::npos, "a name is one cell");
    fasta += ">" + record.name + "\n" + record.bases + "\n";
  }
  return fasta;
}

}  // namespace

void fuzz(std::string_view input) {
  const std::string fasta = as_fasta(input);
  // The reader takes a zero in the first line for a binary file.
  expect(as_fasta("\n" + fasta) == fasta, "records survive being written and read");
}
