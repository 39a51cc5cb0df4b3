// Answers a file of queries from a file of keys, with any index, query and scalar key type.

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include <fmt/core.h>
#include <copse/copse.hpp>

#include "cli/command_line.hpp"
#include "device/shared_device.hpp"
#include "formats/key_file.hpp"
#include "parallel/concatenate.hpp"
#include "reporting/answer_check.hpp"
#include "reporting/console.hpp"
#include "reporting/output_lines.hpp"
#include "reporting/phase_clock.hpp"

namespace {

// Queries from an SOSD file: enough to hide the cost of a launch, in a few tens of megabytes.
constexpr std::size_t batch_size = std::size_t{1} << 20U;

struct request {
  std::string keys;
  std::string queries;
  std::string op = "find";
  std::string type = "i64";
  std::string index = "sorted";
  std::string save;
  bool check = false;
  tools::key_file_kind keys_kind;
  tools::key_file_kind queries_kind;
};

/// Asks an index or the reference. Each has only the queries that suit it.
template <class Index, class K>
std::vector<std::uint32_t> ask(const Index& index, const std::string& op,
                               std::span<const K> queries) {
  if constexpr (requires { index.count(queries); }) {
    if (op == "count") {
      return index.count(queries);
    }
    if (op.ends_with("_bound")) {
      return op == "lower_bound" ? index.lower_bound(queries) : index.upper_bound(queries);
    }
  }
  if constexpr (requires { index.floor(queries); }) {
    if (op == "floor" || op == "ceiling") {
      return op == "floor" ? index.floor(queries) : index.ceiling(queries);
    }
  }
  if (op == "contains") {
    const std::vector<std::uint8_t> present = index.contains(queries);
    return {present.begin(), present.end()};
  }
  return index.find(queries);
}

void append_answers(const std::vector<std::uint32_t>& answers, tools::buffer<char>& text) {
  for (const std::uint32_t answer : answers) {
    tools::append_line(text, answer == copse::npos ? -1 : std::int64_t{answer});
  }
}

template <class K>
tools::buffer<K> read_all_keys(const std::string& path, tools::key_format format) {
  if (format == tools::key_format::sosd) {
    tools::sosd_reader file(path, sizeof(K));
    tools::buffer<K> keys(file.remaining());
    file.read(keys.data(), keys.size());
    return keys;
  }
  tools::text_file file(path);
  std::vector<tools::buffer<K>> parts = tools::parse_blocks(file, {}, tools::read_keys<K>);
  return tools::concatenate(parts, std::identity());
}

/// The file of queries, if there is one. It is opened first, so that a wrong name is found at once.
class query_file {
 public:
  query_file(const request& job, std::size_t key_bytes) {
    if (job.queries_kind.format == tools::key_format::sosd) {
      binary_.emplace(job.queries, key_bytes);
    } else if (!job.queries.empty()) {
      text_.emplace(job.queries);
    }
  }

  /// Prints `answer(queries)` for each batch, and gives the number of queries.
  template <class K>
  std::size_t answer_all(
      const std::function<std::vector<std::uint32_t>(std::span<const K>)>& answer) {
    std::atomic<std::size_t> count = 0;
    if (text_) {
      tools::for_each_block(*text_, {}, tools::read_keys<K>,
                            [&](const tools::buffer<K>& queries, tools::block_output& output) {
                              append_answers(answer(queries), output.text);
                              count += queries.size();
                            });
    }
    while (binary_ && binary_->remaining() != 0) {
      tools::buffer<K> queries(std::min(batch_size, binary_->remaining()));
      binary_->read(queries.data(), queries.size());
      tools::buffer<char> text;
      append_answers(answer(std::as_const(queries)), text);
      tools::write_output({text.data(), text.size()});
      tools::show_progress(fmt::format("{} queries", count += queries.size()));
    }
    return count;
  }

 private:
  std::optional<tools::text_file> text_;
  std::optional<tools::sosd_reader> binary_;
};

template <class Index, class K = typename Index::key_type>
void look_up(tools::shared_device& device, const request& job, tools::phase_clock& clock) {
  query_file queries(job, sizeof(K));
  const bool saved = job.keys_kind.format == tools::key_format::saved_index;
  tools::buffer<K> keys;
  if (!saved) {
    keys = read_all_keys<K>(job.keys, job.keys_kind.format);
    clock.lap("read");
  }
  device.wait();
  clock.lap("start");
  const Index index = saved ? Index::load(device.get(), job.keys) : Index(device.get(), keys);
  clock.lap(saved ? "load" : "build");
  tools::write_note(fmt::format("keys: {} ({}, {} bytes)", index.size(), job.type, index.bytes()));

  if (!job.save.empty()) {
    index.save(job.save);
    clock.lap("save");
  }

  std::optional<copse::reference<K>> reference;
  if (job.check) {
    if (saved) {
      const copse::entry_list<K> entries = index.entries();
      reference.emplace(entries.keys, entries.rows);
    } else {
      reference.emplace(keys);
    }
    if (job.index != "sorted") {
      reference = reference->distinct();
    }
    clock.lap("check");
  }
  keys = {};

  tools::answer_check check;
  const std::size_t count = queries.answer_all<K>([&](std::span<const K> batch) {
    std::vector<std::uint32_t> answers =
        device.use([&](const copse::context&) { return ask(index, job.op, batch); });
    if (reference) {
      check.compare(answers, ask(*reference, job.op, batch));
    }
    return answers;
  });
  clock.lap("stream");
  tools::write_note(fmt::format("queries: {}", count));
  if (job.check) {
    check.report();
  }
}

template <class K>
auto for_index(const std::string& name) {
  return name == "bst"     ? look_up<copse::bst<K>>
         : name == "btree" ? look_up<copse::btree<K>>
         : name == "hash"  ? look_up<copse::hash_table<K>>
                           : look_up<copse::sorted_index<K>>;
}

auto for_type(const std::string& name) {
  return name == "i32"   ? for_index<std::int32_t>
         : name == "u32" ? for_index<std::uint32_t>
         : name == "u64" ? for_index<std::uint64_t>
         : name == "f32" ? for_index<float>
         : name == "f64" ? for_index<double>
                         : for_index<std::int64_t>;
}

/// A binary file sets the key type, unless that is already set.
void settle_type(request& job, bool type_given) {
  std::string reason = type_given ? "--type is" : "";
  for (const auto& [path, type] :
       {std::pair(job.keys, job.keys_kind.type), std::pair(job.queries, job.queries_kind.type)}) {
    if (type.empty()) {
      continue;
    }
    if (!reason.empty() && type != job.type) {
      throw std::runtime_error(fmt::format("{} holds {}, but {} {}", path, type, reason, job.type));
    }
    job.type = type;
    reason = path + " holds";
  }
}

void refuse_impossible(const request& job) {
  const bool needs_ranks = job.op == "count" || job.op.ends_with("_bound");
  const bool needs_order = job.op == "floor" || job.op == "ceiling";
  if ((needs_ranks && job.index != "sorted") || (needs_order && job.index == "hash")) {
    cli::command_line::refuse(fmt::format("--index {} has no {}; use --index sorted{}", job.index,
                                          job.op, needs_order ? ", bst or btree" : ""));
  }
  if (job.queries.empty() && job.save.empty()) {
    cli::command_line::refuse("QUERIES is required, unless there is --save");
  }
  if (job.queries_kind.format == tools::key_format::saved_index) {
    throw std::runtime_error(job.queries + " is a saved index, which can only be KEYS");
  }
  for (const std::string& input : {job.keys, job.queries}) {
    std::error_code absent;
    if (std::filesystem::equivalent(job.save, input == "-" ? "/dev/stdin" : input, absent)) {
      throw std::runtime_error("--save would replace the input " + job.save + "; use another name");
    }
  }
}

int copse_lookup(cli::command_line& line) {
  request job;
  line.positional("KEYS", job.keys, "Text with one number a line, an SOSD file or a saved index");
  line.optional_positional("QUERIES", job.queries, "Text or an SOSD file; - is stdin");
  line.choice("--op", job.op,
              {"find", "contains", "floor", "ceiling", "lower_bound", "upper_bound", "count"},
              "The query");
  line.choice("--type", job.type, {"i32", "u32", "i64", "u64", "f32", "f64"},
              "The key type, if no binary file gives it");
  line.choice("--index", job.index, {"sorted", "bst", "hash", "btree"}, "The container");
  line.option("--save", job.save, "Save the index to this file; QUERIES may then be left out");
  line.flag("--check", job.check, "Compare every answer with the CPU's");
  line.parse();

  job.keys_kind = tools::identify_key_file(job.keys);
  job.queries_kind = tools::identify_key_file(job.queries);
  refuse_impossible(job);
  settle_type(job, line.given("--type"));

  tools::phase_clock clock;
  tools::shared_device device(line);
  for_type(job.type)(job.index)(device, job, clock);
  clock.report(device.time_used());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return cli::run(argc, argv,
                  "Indexes KEYS, and prints one answer for each of QUERIES: a row, a rank or a "
                  "count, or -1 for none.",
                  copse_lookup);
}
