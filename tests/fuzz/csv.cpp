// CSV with a column "id", read and then written as a join writes it.

#include <cstddef>
#include <string>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "any_blocks.hpp"
#include "formats/csv_reader.hpp"
#include "formats/join_output.hpp"

namespace {

struct csv_content {
  /// Each with its length before it.
  std::string cells;
  std::string lines;
  std::string rewritten;

  friend bool operator==(const csv_content&, const csv_content&) = default;
};

csv_content read_block(const tools::csv_header& header, tools::line_reader& lines) {
  csv_content content;
  for (tools::csv_reader rows(header, lines); rows.next();) {
    for (std::size_t column = 0; column < header.names.size(); ++column) {
      content.cells += fmt::format("{}:{}", rows.row()[column].size(), rows.row()[column]);
    }
    content.lines += fmt::format("{} ", rows.here().line);
    tools::text_list parts;
    tools::add_left_cells(rows, parts);
    tools::add_right_cells(rows, parts);
    expect(parts[1].empty() == (header.names.size() == 1),
           "the right side has every column but the key");
    content.rewritten.append("\n").append(parts[0]);
  }
  return content;
}

csv_content read_csv(const std::string& path, std::size_t block_bytes) {
  tools::text_file file(path);
  const tools::csv_header header(file, {"id"});
  expect(tools::joined_header(header, &header).ends_with('\n'), "the header is a line");
  csv_content content{{}, {}, "id"};
  for (std::size_t column = 1; column < header.names.size(); ++column) {
    content.rewritten += ",x";
  }
  tools::block_rules rules = tools::csv_rules(header);
  rules.block_bytes = block_bytes;
  for (const csv_content& part :
       tools::parse_blocks(file, rules, [&](auto& lines) { return read_block(header, lines); })) {
    content.cells += part.cells;
    content.lines += part.lines;
    content.rewritten += part.rewritten;
  }
  return content;
}

}  // namespace

void fuzz(std::string_view input) {
  const csv_content first = read_in_any_blocks(input, read_csv);
  // A byte-order mark is dropped wherever it starts a line.
  if (first.rewritten.find("\n\xEF\xBB\xBF") != std::string::npos) {
    return;
  }
  try {
    expect(read_csv(as_file(first.rewritten), first.rewritten.size() + 1).cells == first.cells,
           "cells survive being written and read");
  } catch (const copse::file_error& refusal) {
    expect(false, refusal.what());
  }
}
