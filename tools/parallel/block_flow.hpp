#pragma once

// Reads, parses, searches and formats the blocks of a text file on all cores. The output and the
// first error are those that reading the file line by line would give.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "input/line_reader.hpp"
#include "input/text_file.hpp"
#include "parallel/buffer.hpp"

namespace tools {

/// The position after the last line end, or 0 if there is none.
inline std::size_t after_last_line(std::string_view text) { return text.rfind('\n') + 1; }

struct block_rules {
  /// Guesses where the last record starts in a stretch of the file; 0 means nowhere. A wrong guess
  /// costs only time if the parser sees that its last record is incomplete, and rewinds to the
  /// start of that. The next block is then parsed again, with that record in front.
  std::function<std::size_t(std::string_view)> cut = after_last_line;
  /// Whether parsing no longer changes anything that other blocks read, such as whether the header
  /// is past. Until then, blocks are parsed one by one.
  std::function<bool()> is_settled = [] { return true; };
  /// For a large file. The default makes a call of the device cost little beside the parsing.
  std::size_t block_bytes = std::size_t{1} << 22U;
  /// Goes before the output, unless the first block fails.
  std::string heading{};
};

/// One block's part of stdout.
class block_output {
 public:
  /// It is written once the earlier blocks are done.
  buffer<char> text;

  /// Blocks until the earlier blocks are done. Until this one is done too, no other passes here.
  virtual void await_turn() = 0;
  /// Writes the text now if it has grown large. Call it often where one row can give many.
  void limit_memory() {
    if (text.size() >= std::size_t{1} << 25U) {
      flush();
    }
  }

 protected:
  ~block_output() = default;
  virtual void flush() = 0;
};

/// What is left to do with a parsed block.
using block_step = std::function<void(block_output&)>;
void run_blocks(text_file& file, const block_rules& rules,
                const std::function<block_step(line_reader&)>& parse);

/// Calls `parse(lines)` for each block, and then `use(parsed, output)` with its result, on many
/// threads at once. A result of `parse` may be thrown away, and must not refer to the lines. Throws
/// what the earliest failing block threw, after the output of those before it.
template <class Parse, class Use>
void for_each_block(text_file& file, const block_rules& rules, Parse parse, Use use) {
  run_blocks(file, rules, [&](line_reader& lines) -> block_step {
    return [&use, parsed = std::make_shared<decltype(parse(lines))>(parse(lines))](
               block_output& output) { use(*parsed, output); };
  });
}

/// What `parse` gives for each block, in order. There is at least one.
template <class Parse>
auto parse_blocks(text_file& file, const block_rules& rules, Parse parse) {
  std::vector<std::invoke_result_t<Parse, line_reader&>> parts;
  for_each_block(file, rules, parse, [&](auto& parsed, block_output& output) {
    output.await_turn();
    parts.push_back(std::move(parsed));
  });
  return parts;
}

}  // namespace tools
