#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "input/place.hpp"

namespace tools {

/// Notes how the keys of a file that are not ASCII are encoded. Keys are compared as bytes, so none
/// of them could match a file in another encoding.
class key_encoding {
 public:
  /// `other` is null, or has noted the whole of another file. If only one of the two is UTF-8, that
  /// is a `copse::file_error`.
  void note(std::string_view key, const place& where, const key_encoding* other) {
    if (std::ranges::any_of(key, [](char c) { return static_cast<unsigned char>(c) > 127; })) {
      note_beyond_ascii(key, where, other);
    }
  }
  /// Adds what a later block has noted.
  void append(const key_encoding& later);

  /// These two warn on stderr: if some keys are UTF-8 and others are not, and if only one of two
  /// files writes accents apart from their letters.
  void warn_if_mixed() const;
  void warn_if_accents_differ(const key_encoding& other) const;

 private:
  struct example {
    place where;
    std::string key;
  };

  void note_beyond_ascii(std::string_view key, const place& where, const key_encoding* other);
  static std::string mismatch(const example& foreign, const example& utf8);

  std::optional<example> first_utf8_;
  std::optional<example> first_foreign_;
  std::optional<example> first_decomposed_;
};

}  // namespace tools
