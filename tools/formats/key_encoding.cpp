#include "formats/key_encoding.hpp"

#include <iconv.h>

#include <cstddef>
#include <memory>
#include <utility>

#include <fmt/core.h>
#include <copse/error.hpp>

#include "reporting/console.hpp"

namespace tools {

namespace {

/// Nothing unless the text is UTF-8. It is valid until this thread's next call.
std::optional<std::wstring_view> code_points_of(std::string_view text) {
  struct closer {
    using pointer = iconv_t;
    void operator()(iconv_t converter) const noexcept { iconv_close(converter); }
  };
  thread_local const std::unique_ptr<void, closer> decoder(iconv_open("WCHAR_T", "UTF-8"));
  thread_local std::wstring decoded;
  decoded.resize(text.size());
  char* in = const_cast<char*>(text.data());
  char* out = reinterpret_cast<char*>(decoded.data());
  std::size_t unread = text.size();
  std::size_t room = decoded.size() * sizeof(wchar_t);
  iconv(decoder.get(), &in, &unread, &out, &room);
  decoded.resize(decoded.size() - room / sizeof(wchar_t));
  return unread == 0 ? std::optional<std::wstring_view>(decoded) : std::nullopt;
}

bool is_combining_accent(wchar_t point) { return point >= 0x300 && point < 0x370; }

}  // namespace

void key_encoding::note_beyond_ascii(std::string_view key, const place& where,
                                     const key_encoding* other) {
  const std::optional<std::wstring_view> points = code_points_of(key);
  if (points && !first_decomposed_ && std::ranges::any_of(*points, is_combining_accent)) {
    first_decomposed_ = {where, std::string(key)};
  }
  const bool utf8 = points.has_value();
  std::optional<example>& first = utf8 ? first_utf8_ : first_foreign_;
  if (first) {
    return;
  }
  first = {where, std::string(key)};
  if (other != nullptr && utf8 && other->first_foreign_ && !other->first_utf8_) {
    throw copse::file_error(mismatch(*other->first_foreign_, *first));
  }
  if (other != nullptr && !utf8 && other->first_utf8_ && !other->first_foreign_) {
    throw copse::file_error(mismatch(*first, *other->first_utf8_));
  }
}

void key_encoding::append(const key_encoding& later) {
  first_utf8_ = first_utf8_ ? first_utf8_ : later.first_utf8_;
  first_foreign_ = first_foreign_ ? first_foreign_ : later.first_foreign_;
  first_decomposed_ = first_decomposed_ ? first_decomposed_ : later.first_decomposed_;
}

void key_encoding::warn_if_mixed() const {
  if (first_utf8_ && first_foreign_) {
    write_note("warning: " + mismatch(*first_foreign_, *first_utf8_));
  }
}

void key_encoding::warn_if_accents_differ(const key_encoding& other) const {
  for (const auto& [one, another] : {std::pair(this, &other), std::pair(&other, this)}) {
    if (one->first_decomposed_ && another->first_utf8_ && !another->first_decomposed_) {
      const example& found = *one->first_decomposed_;
      write_note(fmt::format(
          "warning: {}:{}: the key {} has an accent as a character of its own, but no key of {} "
          "has, so equal words may not match; convert the file to Unicode's NFC",
          found.where.file, found.where.line, excerpt(found.key),
          another->first_utf8_->where.file));
    }
  }
}

std::string key_encoding::mismatch(const example& foreign, const example& utf8) {
  return fmt::format(
      "{}:{}: the key {} is not UTF-8, but {} at {}:{} is, so equal words would not match; save "
      "the "
      "file as UTF-8, or convert it with `iconv -f WINDOWS-1252 -t UTF-8`",
      foreign.where.file, foreign.where.line, excerpt(foreign.key), excerpt(utf8.key),
      utf8.where.file, utf8.where.line);
}

}  // namespace tools
