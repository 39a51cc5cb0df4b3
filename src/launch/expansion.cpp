#include "launch/expansion.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <filesystem>
#include <iomanip>
#include <map>
#include <optional>
#include <set>
#include <sstream>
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

// What NVIDIA's and Rusticl's logs call the whole text.
constexpr std::string_view nvidia_name = "<kernel>";
constexpr std::string_view rusticl_name = "input.cl";

/// What the compiler options say about files.
struct file_options {
  std::vector<fs::path> folders;
  /// Whether they let the compiler read files of its own accord.
  bool any = false;
};

file_options file_options_of(const std::string& options) {
  file_options found;
  std::istringstream words(options);
  for (std::string word; words >> std::ws >> std::setw(2) >> word;) {
    std::string rest;
    if (word == "-I") {
      words >> std::quoted(rest, '"', '\0');
      found.folders.emplace_back(rest);
    } else if (std::isgraph(words.peek()) != 0) {
      words >> rest;
    }
    // -include, -imacros, -isystem and the like, with one dash or two.
    found.any |= word == "-I" || word == "-i" || (word == "--" && rest.starts_with('i'));
  }
  return found;
}

/// By their normal paths.
using files_in_memory = std::map<fs::path, const source_file*>;

class expander {
 public:
  expander(const files_in_memory& in_memory, const program_options& options)
      : in_memory_(in_memory),
        folders_(options.include_paths),
        code_(options.compiler_options + "\n") {
    const file_options given = file_options_of(options.compiler_options);
    result_.complete = !given.any;
    // PoCL would look in the working folder before those of -I, so they are searched here too.
    folders_.insert(folders_.end(), given.folders.begin(), given.folders.end());
    if (given.folders.empty()) {
      folders_.emplace_back();  // Some compilers would look in the working folder anyway.
    }
    for (const auto& [name, value] : options.defines) {
      const std::string line = fmt::format("#define {} {}\n", name, value);
      if (!is_identifier(name) || !is_whole_line(line)) {
        throw usage_error(fmt::format(
            "define '{}': the name must be an identifier, and the value a single line", name));
      }
      result_.text += line;
      code_ += value + "\n";
      macros_.insert(name);
    }
  }

  void add(const source_file& file) {
    const std::vector<source_line> lines = split_source(file.text);
    const std::string name = identity(file.name);
    const std::string guard = guard_of(lines);
    // A guard that is sure to be open is no condition.
    const int own_depth = !guard.empty() && !macros_.contains(guard) ? 1 : 0;
    const bool certain = depth_ == 0;
    depth_ -= own_depth;
    open_files_.push_back(name);
    mark(file.name, 1);
    bool included = false;
    bool once = false;
    for (const source_line& line : lines) {
      code_.append(line.code).push_back('\n');
      const directive found = directive_of(line.code);
      note(found);
      if (found.name == "pragma" && found.rest == "once" && !once) {
        once = true;
        result_.text += fmt::format("#ifndef COPSE_ONCE_{0}\n#define COPSE_ONCE_{0}\n",
                                    std::hash<std::string>{}(name));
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
    if (once) {
      result_.text += "#endif\n";
    }
    if (certain && (once || own_depth != 0)) {
      spent_.emplace(name, guard);
    }
    depth_ += own_depth;
    open_files_.pop_back();
    if (result_.text.size() > max_source_bytes) {
      throw usage_error(fmt::format("'{}' with its includes exceeds the limit of {} bytes",
                                    file.name, max_source_bytes));
    }
  }

  [[nodiscard]] const expanded_source& result() const { return result_; }
  /// The compiler options and everything read so far, without comments.
  [[nodiscard]] const std::string& code() const { return code_; }

 private:
  /// The same for every path to one file.
  [[nodiscard]] std::string identity(const fs::path& name) const {
    std::error_code absent;
    const fs::path real =
        in_memory(name) != nullptr && !name.is_absolute() ? "" : fs::canonical(name, absent);
    return (real.empty() ? name.lexically_normal() : real).string();
  }

  [[nodiscard]] const source_file* in_memory(const fs::path& name) const {
    const auto found = in_memory_.find(name.lexically_normal());
    return found == in_memory_.end() ? nullptr : found->second;
  }

  void note(const directive& found) {
    depth_ += found.name.starts_with("if") ? 1 : found.name == "endif" ? -1 : 0;
    const std::string macro(found.rest.substr(0, found.rest.find_first_not_of(identifier_letters)));
    if (found.name == "define") {
      macros_.insert(macro);
    } else if (found.name == "undef") {
      std::erase_if(spent_, [&](const auto& file) { return file.second == macro; });
    }
  }

  void mark(const std::string& name, std::size_t line) {
    // A log that heeds the mark must not look like Rusticl's.
    const std::string shown = name == rusticl_name ? "./" + name : name;
    result_.text += fmt::format("#line {} {}\n", line, string_literal(shown));
    const std::string_view added = std::string_view(result_.text).substr(counted_bytes_);
    counted_lines_ += static_cast<std::size_t>(std::ranges::count(added, '\n'));
    counted_bytes_ = result_.text.size();
    result_.origins.push_back({counted_lines_ + 1, name, line});
  }

  bool include(const std::string& from, std::string_view operand) {
    const std::optional<source_file> file = locate(from, operand);
    if (!file) {
      // The compiler will complain, unless the line is skipped or it has other means to find one.
      const bool by_macro = !operand.starts_with('"') && !operand.starts_with('<');
      if (by_macro) {
        result_.complete = false;
      }
      return false;
    }
    // A file that reaches itself again relies on a guard, which would leave nothing of it.
    const std::string name = identity(file->name);
    if (!spent_.contains(name) && std::ranges::count(open_files_, name) == 0) {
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
    for (const fs::path& wanted : {quoted ? beside : name, name}) {
      if (const source_file* file = in_memory(wanted)) {
        return *file;
      }
    }
    std::vector<fs::path> candidates;
    if (quoted && fs::path(from).has_parent_path()) {
      candidates.push_back(beside);
    }
    for (const fs::path& folder : folders_) {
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

  const files_in_memory& in_memory_;
  std::vector<fs::path> folders_;
  std::vector<std::string> open_files_;
  /// The conditionals around the current line.
  int depth_ = 0;
  std::set<std::string> macros_;
  /// Files that are sure to have been read, with the guard that keeps them from being read again.
  std::map<std::string, std::string> spent_;
  expanded_source result_;
  std::size_t counted_bytes_ = 0;
  std::size_t counted_lines_ = 0;
  std::string code_;
};

/// Rewrites each place in the log that is a line of `whole`, and with `leading` starts a line.
std::string with_origins_for(std::string_view whole, bool leading, const std::string& log,
                             const expanded_source& source) {
  const std::string unnamed = fmt::format("{}:", whole);
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = log.find(unnamed, at)) != std::string::npos; ++at) {
    if (leading && at != 0 && log[at - 1] != '\n') {
      continue;
    }
    std::size_t line = 0;
    const char* end = std::from_chars(&log[at + unnamed.size()], &log[log.size()], line).ptr;
    const auto after =
        std::ranges::upper_bound(source.origins, line, {}, &expanded_source::origin::from);
    if (after != source.origins.begin()) {
      const expanded_source::origin& place = after[-1];
      result += fmt::format("{}{}:{}", log.substr(done, at - done), place.file,
                            place.line + line - place.from);
      done = static_cast<std::size_t>(end - log.data());
    }
  }
  return result + log.substr(done);
}

}  // namespace

std::string with_origins(const std::string& log, const expanded_source& source) {
  // The name of a user's file may end like Rusticl's.
  return with_origins_for(nvidia_name, false, with_origins_for(rusticl_name, true, log, source),
                          source);
}

expanded_source expand(std::span<const source_file> files, std::span<const source_file> headers,
                       const program_options& options) {
  files_in_memory in_memory;
  // Of two files with one name, the first counts.
  const auto offer = [&](const source_file& file) {
    in_memory.emplace(fs::path(file.name).lexically_normal(), &file);
  };
  std::ranges::for_each(headers, offer);
  std::ranges::for_each(files, offer);
  const std::vector<source_file> library = library_sources();
  for (const source_file& file : library) {
    if (file.name.starts_with("copse/")) {
      offer(file);
    }
  }
  source_file instances{instances_header, ""};
  offer(instances);

  const auto run = [&] {
    expander pass(in_memory, options);
    for (const source_file& file : files) {
      pass.add(file);
    }
    return pass;
  };
  const expander first = run();
  instances.text = instances_for(first.code());
  return instances.text.empty() ? first.result() : run().result();
}

}  // namespace copse::detail
