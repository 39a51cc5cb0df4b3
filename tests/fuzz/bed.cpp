// BED records.

#include <fmt/core.h>

#include "any_blocks.hpp"
#include "formats/bed_reader.hpp"

void fuzz(std::string_view input) {
  read_in_any_blocks(input, [](const std::string& path, std::size_t block_bytes) {
    tools::text_file file(path);
    tools::bed_reader reader;
    return parsed_text(file, reader.rules(), block_bytes, [&](tools::line_reader& lines) {
      std::string records;
      for (tools::bed_record record; reader.next(lines, record);) {
        expect(!record.chromosome.empty(), "a record has a chromosome");
        expect(0 <= record.start && record.start < record.end + 1, "no record is reversed");
        records += fmt::format("{}: {}\n", lines.here().line, record.line);
      }
      return records;
    });
  });
}
