#include "launch/source_text.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>

#include <fmt/core.h>

#include <copse/error.hpp>

namespace copse::detail {
namespace {

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\f\v";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// The length of the start of `text` in which no line, comment or quotation can begin or end.
std::size_t plain_length(std::string_view text) {
  const auto is_special = [](char letter) {
    return letter == '\n' || letter == '\\' || letter == '/' || letter == '"' || letter == '\'';
  };
  return static_cast<std::size_t>(std::ranges::find_if(text, is_special) - text.begin());
}

/// Reads one logical line from the front of `text`, and gives its length.
std::size_t scan_line(std::string_view text, std::string& code) {
  char quote = 0;
  bool in_comment = false;
  std::size_t at = 0;
  while (at < text.size() && text[at] != '\n') {
    const std::string_view rest = text.substr(at);
    if (const std::size_t plain = plain_length(rest); plain != 0) {
      code += rest.substr(0, in_comment ? 0 : plain);
      at += plain;
    } else if (rest.starts_with("\\\n") || rest.starts_with("\\\r\n")) {
      at += rest.find('\n') + 1;
    } else if (in_comment) {
      ++at;
    } else if (quote == 0 && rest.starts_with("//")) {
      in_comment = true;
    } else if (quote == 0 && rest.starts_with("/*")) {
      const std::size_t end = rest.find("*/", 2);
      at += end == std::string_view::npos ? rest.size() : end + 2;
      code += ' ';
    } else {
      const std::size_t length = quote != 0 && rest[0] == '\\' && rest.size() > 1 ? 2 : 1;
      if (rest[0] == quote) {
        quote = 0;
      } else if (quote == 0 && (rest[0] == '"' || rest[0] == '\'')) {
        quote = rest[0];
      }
      code += rest.substr(0, length);
      at += length;
    }
  }
  return at;
}

}  // namespace

std::vector<source_line> split_source(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) {
    text.remove_prefix(3);
  }
  std::vector<source_line> lines;
  for (std::size_t number = 1; !text.empty();) {
    std::string code;
    const std::string_view line = text.substr(0, scan_line(text, code));
    number += 1 + static_cast<std::size_t>(std::ranges::count(line, '\n'));
    lines.push_back({line, std::move(code), number});
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  return lines;
}

directive directive_of(std::string_view code) {
  code = trimmed(code);
  if (!code.starts_with('#')) {
    return {};
  }
  code = trimmed(code.substr(1));
  const std::size_t end = std::min(code.find_first_not_of(identifier_letters), code.size());
  return {code.substr(0, end), trimmed(code.substr(end))};
}

std::string guard_of(const std::vector<source_line>& lines) {
  std::vector<directive> found;
  for (const source_line& line : lines) {
    if (!trimmed(line.code).empty()) {
      found.push_back(directive_of(line.code));
    }
  }
  if (found.size() < 3 || found[0].name != "ifndef" || found[1].name != "define" ||
      found[1].rest.substr(0, found[1].rest.find(' ')) != found[0].rest) {
    return {};
  }
  int depth = 0;
  for (const directive& one : found) {
    depth += one.name.starts_with("if") ? 1 : one.name == "endif" ? -1 : 0;
    if ((depth == 0) != (&one == &found.back()) || (depth == 1 && one.name.starts_with("el"))) {
      return {};
    }
  }
  return std::string(found[0].rest);
}

bool is_whole_line(const std::string& text) {
  const std::size_t end = text.size() - 1;
  std::string code;
  return text.find_first_of("\r\n") == end && scan_line(text, code) == end &&
         !trimmed(std::string_view(text).substr(0, end)).ends_with('\\');
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
         text.find_first_not_of(identifier_letters) == std::string_view::npos;
}

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool plain = byte >= ' ' && letter != '"' && letter != '\\' && letter != '?';
    literal += plain ? std::string(1, letter) : fmt::format("\\{:03o}", byte);
  }
  return literal + '"';
}

source_file read_source(const std::filesystem::path& path) {
  std::error_code problem;
  const std::size_t bytes = std::filesystem::file_size(path, problem);
  std::string text(problem ? 0 : bytes, '\0');
  std::ifstream file(path, std::ios::binary);
  if (problem || !file.read(text.data(), static_cast<std::streamsize>(bytes))) {
    throw file_error(fmt::format("cannot read the OpenCL source '{}': {}", path.string(),
                                 problem ? problem.message() : "check its permissions"));
  }
  // A folder in the name tells the expansion to look for includes beside the file.
  return {(path.has_parent_path() ? path : "." / path).string(), std::move(text)};
}

}  // namespace copse::detail
