// The typed functions of device.h, over the layouts' functions on words. A layout in
// copse/<name>.h becomes an argument of users' kernels by defining COPSE_FACE_<name> from these.
#ifndef COPSE_FACES_H
#define COPSE_FACES_H

#include <copse/codec.h>

#define COPSE_FACE_CALL(layout, function, bits, a, b) \
  layout##_##function##_##bits((const global layout##_header_##bits*)index, a, b)

#define COPSE_FACE_QUERY(layout, name, type, bits, function, query)           \
  COPSE_FUNCTION uint name##_##function(const global name* index, type key) { \
    return COPSE_FACE_CALL(layout, answer, bits, query, name##_word(key));    \
  }

#define COPSE_FACE_COUNT(layout, name, type, bits, function)                                \
  COPSE_FUNCTION uint name##_##function(const global name* index, type low, type high) {    \
    return COPSE_FACE_CALL(layout, count_range, bits, name##_word(low), name##_word(high)); \
  }

#define COPSE_FACE_TYPE(name, type, bits, codec)           \
  typedef struct {                                         \
    uint size;                                             \
  } name;                                                  \
  COPSE_FUNCTION copse_word_##bits name##_word(type key) { \
    union {                                                \
      type typed;                                          \
      copse_word_##bits raw;                               \
    } bytes = {.raw = copse_filled_##bits(0, 0)};          \
    bytes.typed = key;                                     \
    return copse_encode_##bits(bytes.raw, codec);          \
  }                                                        \
  COPSE_FUNCTION uint name##_size(const global name* index) { return index->size; }

#define COPSE_FACE_BASIC(layout, name, type, bits, codec)                                         \
  COPSE_FACE_TYPE(name, type, bits, codec)                                                        \
  COPSE_FACE_QUERY(layout, name, type, bits, find, COPSE_FIND)                                    \
  COPSE_FUNCTION bool name##_contains(const global name* index, type key) {                       \
    return COPSE_FACE_CALL(layout, answer, bits, COPSE_CONTAINS, name##_word(key)) != COPSE_NPOS; \
  }

#define COPSE_FACE_ORDERED(layout, name, type, bits, codec)          \
  COPSE_FACE_BASIC(layout, name, type, bits, codec)                  \
  COPSE_FACE_QUERY(layout, name, type, bits, floor, COPSE_FLOOR)     \
  COPSE_FACE_QUERY(layout, name, type, bits, ceiling, COPSE_CEILING) \
  COPSE_FACE_COUNT(layout, name, type, bits, count_range)

#define COPSE_FACE_RANKED(layout, name, type, bits, codec)                                      \
  COPSE_FACE_QUERY(layout, name, type, bits, lower_bound, COPSE_LOWER_BOUND)                    \
  COPSE_FACE_QUERY(layout, name, type, bits, upper_bound, COPSE_UPPER_BOUND)                    \
  COPSE_FACE_QUERY(layout, name, type, bits, count, COPSE_COUNT)                                \
  COPSE_FUNCTION uint name##_row_at(const global name* index, uint rank) {                      \
    copse_word_##bits word;                                                                     \
    return rank < index->size ? COPSE_FACE_CALL(layout, entry, bits, rank, &word) : COPSE_NPOS; \
  }                                                                                             \
  COPSE_FUNCTION type name##_key_at(const global name* index, uint rank) {                      \
    union {                                                                                     \
      type typed;                                                                               \
      copse_word_##bits raw;                                                                    \
    } bytes = {.raw = copse_filled_##bits(0, 0)};                                               \
    if (rank < index->size) {                                                                   \
      COPSE_FACE_CALL(layout, entry, bits, rank, &bytes.raw);                                   \
      bytes.raw = copse_decode_##bits(bytes.raw, codec);                                        \
    }                                                                                           \
    return bytes.typed;                                                                         \
  }

#endif
