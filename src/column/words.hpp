#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include <copse/codec.h>
#include <copse/query.h>

#include "runtime/key_type.hpp"

namespace copse::detail {

constexpr std::uint32_t codec_of(key_type type) {
  return COPSE_CODEC(static_cast<std::uint32_t>(type.first),
                     static_cast<std::uint32_t>(type.second));
}

/// The same, or `COPSE_VERBATIM` for keys that are their own words.
constexpr std::uint32_t needed_codec(key_type type) {
  return type == key_type{scalar::u32} || type == key_type{scalar::u64} ? COPSE_VERBATIM
                                                                        : codec_of(type);
}

/// The word for the key at `position` among keys as users hold them.
template <class Word>
Word encoded(const void* keys, std::size_t position, std::uint32_t codec) {
  Word raw;
  std::memcpy(&raw, static_cast<const std::byte*>(keys) + position * sizeof(Word), sizeof(Word));
  return copse_encode(raw, codec);
}

/// Calls `function` with a word of that size.
template <class Function>
auto with_word(std::size_t word_bytes, Function function) {
  return word_bytes == 4   ? function(copse_word_32{})
         : word_bytes == 8 ? function(copse_word_64{})
                           : function(copse_word_128{});
}

}  // namespace copse::detail
