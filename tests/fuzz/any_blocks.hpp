#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <copse/error.hpp>

#include "fuzz_input.hpp"
#include "parallel/block_flow.hpp"

/// Gives `read(path, block_bytes)` for the content as one block. Blocks of a few bytes must give
/// the same, or the same error.
template <class Read>
auto read_in_any_blocks(std::string_view content, Read read) {
  const std::string& path = as_file(content);
  decltype(read(path, 0)) in_pieces;
  std::string refusal_in_pieces;
  try {
    in_pieces = read(path, 1 + content.size() % 23);
  } catch (const copse::file_error& refusal) {
    refusal_in_pieces = refusal.what();
  }
  try {
    auto whole = read(path, content.size() + 1);
    expect(refusal_in_pieces.empty() && in_pieces == whole, "the blocks do not change the content");
    return whole;
  } catch (const copse::file_error& refusal) {
    expect(refusal_in_pieces == refusal.what(), "the blocks do not change the first error");
    throw;
  }
}

/// What `parse(lines)` makes of each block, end to end.
template <class Parse>
std::string parsed_text(tools::text_file& file, tools::block_rules rules, std::size_t block_bytes,
                        Parse parse) {
  rules.block_bytes = block_bytes;
  std::string text;
  for (const std::string& part : tools::parse_blocks(file, rules, parse)) {
    text += part;
  }
  return text;
}
