// BED records.

#include "formats/bed_reader.hpp"
#include "fuzz_input.hpp"

void fuzz(std::string_view input) {
  tools::bed_reader file(as_file(input));
  for (tools::bed_record record; file.next(record);) {
    expect(!record.chromosome.empty(), "a record has a chromosome");
    expect(0 <= record.start && record.start < record.end + 1, "no record is reversed");
  }
}
