#pragma once

#include <cstddef>
#include <cstdint>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/line_reader.hpp"
#include "formats/number.hpp"

namespace tools {

enum class key_format { text, sosd, saved_index };

struct key_file_kind {
  key_format format = key_format::text;
  /// Such as "u32", or empty if the file does not say.
  std::string_view type{};
};

/// Tells a saved index by its first bytes or its extension, and an SOSD file by its name.
key_file_kind identify_key_file(const std::string& path);

/// A file of the SOSD benchmark: a 64-bit count, then the keys, all little-endian.
class sosd_reader {
 public:
  /// Throws `copse::file_error` if the count disagrees with the file's size.
  sosd_reader(const std::string& path, std::size_t key_bytes);

  [[nodiscard]] std::size_t remaining() const { return remaining_; }
  void read(void* keys, std::size_t count);

 private:
  std::string path_;
  // Not an `input_file`, since a count can start with the same bytes as gzip.
  std::ifstream input_;
  std::size_t key_bytes_;
  std::size_t remaining_ = 0;
};

/// The keys of an SOSD file, or of a text file with one number a line.
template <class K>
class key_reader {
 public:
  key_reader(const std::string& path, key_format format) {
    if (format == key_format::sosd) {
      binary_.emplace(path, sizeof(K));
    } else {
      text_.emplace(path);
    }
  }

  /// Replaces `keys` with the next ones, up to `most`. Gives false if there were none.
  bool read(std::vector<K>& keys, std::size_t most = std::numeric_limits<std::size_t>::max()) {
    keys.clear();
    if (binary_) {
      keys.resize(most < binary_->remaining() ? most : binary_->remaining());
      binary_->read(keys.data(), keys.size());
    } else {
      for (std::string_view line; keys.size() < most && text_->next_value(line);) {
        keys.push_back(parse_number<K>(line, text_->here()));
      }
    }
    return !keys.empty();
  }

 private:
  std::optional<sosd_reader> binary_;
  std::optional<line_reader> text_;
};

}  // namespace tools
