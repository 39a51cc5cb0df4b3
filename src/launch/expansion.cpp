#include "launch/expansion.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "launch/instances.hpp"
#include "launch/source_text.hpp"
#include "library_sources.hpp"

namespace copse::detail {
namespace {

namespace fs = std::filesystem;

// Far above any real kernel; headers that include each other many times over can reach it.
constexpr std::size_t max_source_bytes = std::size_t{64} << 20;

class expander {
 public:
  expander(std::vector<source_file> in_memory, const program_options& options)
      : in_memory_(std::move(in_memory)), options_(options) {
    for (const auto& [name, value] : options.defines) {
      if (!is_identifier(name) || value.find_first_of("\r\n") != std::string::npos ||
          value.ends_with('\\')) {
        throw usage_error(fmt::format(
            "define '{}': the name must be an identifier, and the value a single line", name));
      }
      result_.text += fmt::format("#define {} {}\n", name, value);
      code_ += value + "\n";
    }
  }

  void add(const source_file& file) {
    open_files_.push_back(identity(file.name));
    mark(file.name, 1);
    bool included = false;
    bool guarded = false;
    for (const source_line& line : split_source(file.text)) {
      code_ += line.code + "\n";
      const directive found = directive_of(line.code);
      if (found.name == "pragma" && found.rest == "once" && !guarded) {
        guarded = true;
        result_.text += fmt::format("#ifndef COPSE_ONCE_{0}\n#define COPSE_ONCE_{0}\n",
                                    std::hash<std::string>{}(open_files_.back()));
        mark(file.name, line.next_number);
      } else if (found.name == "include" && include(file.name, found.rest)) {
        included = true;
        mark(file.name, line.next_number);
      } else {
        result_.text.append(line.text).push_back('\n');
        // The compiler ignores the marks in a skipped branch, and so miscounts after it.
        if (included && (found.name == "endif" || found.name.starts_with("el"))) {
          mark(file.name, line.next_number);
        }
      }
    }
    if (guarded) {
      result_.text += "#endif\n";
    }
    open_files_.pop_back();
    if (result_.text.size() > max_source_bytes) {
      throw usage_error(fmt::format("'{}' with its includes exceeds the limit of {} bytes",
                                    file.name, max_source_bytes));
    }
  }

  [[nodiscard]] const expanded_source& result() const { return result_; }
  /// Everything read so far, without comments.
  [[nodiscard]] const std::string& code() const { return code_; }

 private:
  static std::string identity(const fs::path& name) { return name.lexically_normal().string(); }

  void mark(const std::string& name, std::size_t line) {
    result_.text += fmt::format("#line {} {}\n", line, string_literal(name));
  }

  bool include(const std::string& from, std::string_view operand) {
    const std::optional<source_file> file = locate(from, operand);
    if (!file) {
      result_.complete = false;  // The compiler will say so, unless the line is skipped.
      return false;
    }
    // A file that reaches itself again relies on a guard, which would leave nothing of it.
    if (std::ranges::find(open_files_, identity(file->name)) == open_files_.end()) {
      add(*file);
    }
    return true;
  }

  [[nodiscard]] std::optional<source_file> locate(const std::string& from,
                                                  std::string_view operand) const {
    const bool quoted = operand.starts_with('"') && operand.ends_with('"');
    if (operand.size() < 3 || !(quoted || (operand.starts_with('<') && operand.ends_with('>')))) {
      return std::nullopt;
    }
    const fs::path name = operand.substr(1, operand.size() - 2);
    const fs::path beside = fs::path(from).parent_path() / name;
    for (const std::string& wanted : {identity(quoted ? beside : name), identity(name)}) {
      for (const source_file& file : in_memory_) {
        if (identity(file.name) == wanted) {
          return file;
        }
      }
    }
    std::vector<fs::path> candidates;
    if (quoted && fs::path(from).has_parent_path()) {
      candidates.push_back(beside);
    }
    for (const fs::path& folder : options_.include_paths) {
      candidates.push_back(folder / name);
    }
    for (const fs::path& path : candidates) {
      std::error_code unreadable;
      if (fs::is_regular_file(path, unreadable)) {
        return read_source(path);
      }
    }
    return std::nullopt;
  }

  std::vector<source_file> in_memory_;
  const program_options& options_;
  std::vector<std::string> open_files_;
  expanded_source result_;
  std::string code_;
};

}  // namespace

expanded_source expand(std::span<const source_file> files, std::span<const source_file> headers,
                       const program_options& options) {
  std::vector<source_file> in_memory(headers.begin(), headers.end());
  in_memory.insert(in_memory.end(), files.begin(), files.end());
  for (source_file& file : library_sources()) {
    if (file.name.starts_with("copse/")) {
      in_memory.push_back(std::move(file));
    }
  }
  in_memory.push_back({instances_header, ""});

  const auto run = [&] {
    expander pass(in_memory, options);
    for (const source_file& file : files) {
      pass.add(file);
    }
    return pass;
  };
  const expander first = run();
  in_memory.back().text = instances_for(first.code());
  return in_memory.back().text.empty() ? first.result() : run().result();
}

}  // namespace copse::detail
