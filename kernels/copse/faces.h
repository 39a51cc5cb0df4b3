// The typed functions of device.h, over the layouts' functions on words.
#ifndef COPSE_FACES_H
#define COPSE_FACES_H

#include <copse/codec.h>

#define COPSE_FACE_CALL(layout, function, bits, a, b) \
  layout##_##function##_##bits((const global layout##_header_##bits*)index, a, b)

#define COPSE_FACE_QUERY(layout, name, type, bits, function, query)           \
  COPSE_FUNCTION uint name##_##function(const global name* index, type key) { \
    return COPSE_FACE_CALL(layout, answer, bits, query, name##_word(key));    \
  }

#define COPSE_FACE_BASIC(layout, name, type, bits, codec)                                         \
  typedef struct {                                                                                \
    uint size;                                                                                    \
  } name;                                                                                         \
  COPSE_FUNCTION copse_word_##bits name##_word(type key) {                                        \
    union {                                                                                       \
      type typed;                                                                                 \
      copse_word_##bits raw;                                                                      \
    } bytes = {.raw = copse_filled_##bits(0, 0)};                                                 \
    bytes.typed = key;                                                                            \
    return copse_encode_##bits(bytes.raw, codec);                                                 \
  }                                                                                               \
  COPSE_FUNCTION uint name##_size(const global name* index) { return index->size; }               \
  COPSE_FACE_QUERY(layout, name, type, bits, find, COPSE_FIND)                                    \
  COPSE_FUNCTION bool name##_contains(const global name* index, type key) {                       \
    return COPSE_FACE_CALL(layout, answer, bits, COPSE_CONTAINS, name##_word(key)) != COPSE_NPOS; \
  }

#define COPSE_FACE_ORDERED(layout, name, type, bits, codec)                                 \
  COPSE_FACE_BASIC(layout, name, type, bits, codec)                                         \
  COPSE_FACE_QUERY(layout, name, type, bits, floor, COPSE_FLOOR)                            \
  COPSE_FACE_QUERY(layout, name, type, bits, ceiling, COPSE_CEILING)                        \
  COPSE_FUNCTION uint name##_count_range(const global name* index, type low, type high) {   \
    return COPSE_FACE_CALL(layout, count_range, bits, name##_word(low), name##_word(high)); \
  }

#define COPSE_FACE_hash_table(name, type, bits, codec) \
  COPSE_FACE_BASIC(copse_hash_table, name, type, bits, codec)
#define COPSE_FACE_bst(name, type, bits, codec) \
  COPSE_FACE_ORDERED(copse_bst, name, type, bits, codec)
#define COPSE_FACE_btree(name, type, bits, codec) \
  COPSE_FACE_ORDERED(copse_btree, name, type, bits, codec)
#define COPSE_FACE_sorted_index(name, type, bits, codec)                                 \
  COPSE_FACE_ORDERED(copse_sorted_index, name, type, bits, codec)                        \
  COPSE_FACE_QUERY(copse_sorted_index, name, type, bits, lower_bound, COPSE_LOWER_BOUND) \
  COPSE_FACE_QUERY(copse_sorted_index, name, type, bits, upper_bound, COPSE_UPPER_BOUND) \
  COPSE_FACE_QUERY(copse_sorted_index, name, type, bits, count, COPSE_COUNT)

#endif
