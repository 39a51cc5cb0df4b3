// Turns keys into words of the same order, and back. A key is passed as the word with its bytes.
// Floats are handled as integers, since a device may flush denormals or have no doubles.
#ifndef COPSE_CODEC_H
#define COPSE_CODEC_H

#include <copse/word.h>

// As copse::detail::scalar.
#define COPSE_U32 1U
#define COPSE_I32 2U
#define COPSE_F32 3U
#define COPSE_U64 4U
#define COPSE_I64 5U
#define COPSE_F64 6U
#define COPSE_U8 7U
#define COPSE_I8 8U
#define COPSE_U16 9U
#define COPSE_I16 10U

// The types of a key's parts; the second is 0 unless it is a pair.
#define COPSE_CODEC(first, second) ((first) | (second) << 4)
// For words that are encoded already.
#define COPSE_VERBATIM 0U

#define COPSE_PART_CODEC(bits, infinity, quiet_nan)                                           \
  COPSE_FUNCTION copse_u##bits copse_encode_part_##bits(copse_u##bits raw, copse_u32 type) {  \
    const copse_u##bits sign = (copse_u##bits)1 << ((bits)-1);                                \
    if (type != COPSE_F##bits) {                                                              \
      return type == COPSE_I##bits ? raw ^ sign : raw;                                        \
    }                                                                                         \
    const copse_u##bits magnitude = raw & ~sign;                                              \
    if (magnitude > (infinity)) {                                                             \
      return sign | (quiet_nan);                                                              \
    }                                                                                         \
    return raw > sign ? ~raw : sign | magnitude;                                              \
  }                                                                                           \
  COPSE_FUNCTION copse_u##bits copse_decode_part_##bits(copse_u##bits word, copse_u32 type) { \
    const copse_u##bits sign = (copse_u##bits)1 << ((bits)-1);                                \
    if (type == COPSE_F##bits && word < sign) {                                               \
      return ~word;                                                                           \
    }                                                                                         \
    return type == COPSE_F##bits || type == COPSE_I##bits ? word ^ sign : word;               \
  }
COPSE_PART_CODEC(32, 0x7F800000U, 0x7FC00000U)
COPSE_PART_CODEC(64, 0x7FF0000000000000UL, 0x7FF8000000000000UL)
#undef COPSE_PART_CODEC

// A 32-bit part drops the padding that follows it.
COPSE_FUNCTION copse_u64 copse_encode_half(copse_u64 raw, copse_u32 type) {
  return type < COPSE_U64 ? copse_encode_part_32((copse_u32)raw, type)
                          : copse_encode_part_64(raw, type);
}

COPSE_FUNCTION copse_u64 copse_decode_half(copse_u64 word, copse_u32 type) {
  return type < COPSE_U64 ? copse_decode_part_32((copse_u32)word, type)
                          : copse_decode_part_64(word, type);
}

COPSE_FUNCTION copse_word_32 COPSE_FOR(copse_encode, 32)(copse_word_32 raw, copse_u32 codec) {
  return copse_encode_part_32(raw, codec);
}

COPSE_FUNCTION copse_word_32 COPSE_FOR(copse_decode, 32)(copse_word_32 word, copse_u32 codec) {
  return copse_decode_part_32(word, codec);
}

// A pair's first part comes first in memory, but goes to the high half of the word.
COPSE_FUNCTION copse_word_64 COPSE_FOR(copse_encode, 64)(copse_word_64 raw, copse_u32 codec) {
  if (codec < 16) {
    return copse_encode_part_64(raw, codec);
  }
  return (copse_u64)copse_encode_part_32((copse_u32)raw, codec & 15) << 32 |
         copse_encode_part_32((copse_u32)(raw >> 32), codec >> 4);
}

COPSE_FUNCTION copse_word_64 COPSE_FOR(copse_decode, 64)(copse_word_64 word, copse_u32 codec) {
  if (codec < 16) {
    return copse_decode_part_64(word, codec);
  }
  return (copse_u64)copse_decode_part_32((copse_u32)word, codec >> 4) << 32 |
         copse_decode_part_32((copse_u32)(word >> 32), codec & 15);
}

COPSE_FUNCTION copse_word_128 COPSE_FOR(copse_encode, 128)(copse_word_128 raw, copse_u32 codec) {
  if (codec == COPSE_VERBATIM) {
    return raw;
  }
  const copse_word_128 word = {copse_encode_half(raw.high, codec >> 4),
                               copse_encode_half(raw.low, codec & 15)};
  return word;
}

COPSE_FUNCTION copse_word_128 COPSE_FOR(copse_decode, 128)(copse_word_128 word, copse_u32 codec) {
  const copse_word_128 raw = {copse_decode_half(word.high, codec & 15),
                              copse_decode_half(word.low, codec >> 4)};
  return raw;
}

#define COPSE_ENCODE COPSE_W(copse_encode)
#define COPSE_DECODE COPSE_W(copse_decode)

#endif
