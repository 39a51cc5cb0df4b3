// CSV with a column "id", read and then written as a join writes it.

#include <cstddef>
#include <string>
#include <vector>

#include <copse/error.hpp>

#include "formats/csv_reader.hpp"
#include "formats/join_output.hpp"
#include "fuzz_input.hpp"

namespace {

struct csv_content {
  std::vector<std::string> cells;
  std::string rewritten;
};

csv_content read_csv(std::string_view text) {
  tools::csv_reader file(as_file(text), {"id"});
  const tools::join_output header(file, &file);
  csv_content content{{}, "id"};
  for (std::size_t column = 1; column < file.header().size(); ++column) {
    content.rewritten += ",x";
  }
  while (file.next()) {
    for (std::size_t column = 0; column < file.header().size(); ++column) {
      content.cells.emplace_back(file.cell(column));
    }
    expect(tools::right_cells(file).empty() == (file.header().size() == 1),
           "the right side has every column but the key");
    content.rewritten += "\n" + tools::left_cells(file);
  }
  return content;
}

}  // namespace

void fuzz(std::string_view input) {
  const csv_content first = read_csv(input);
  // A byte-order mark is dropped wherever it starts a line.
  if (first.rewritten.find("\n\xEF\xBB\xBF") != std::string::npos) {
    return;
  }
  try {
    expect(read_csv(first.rewritten).cells == first.cells, "cells survive being written and read");
  } catch (const copse::file_error& refusal) {
    expect(false, refusal.what());
  }
}
