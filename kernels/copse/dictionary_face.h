// The typed functions of device.h for one dictionary, whose type is to be called COPSE_DICTIONARY.
// They take COPSE_KEY_PARAMETERS, one for each column, and COPSE_KEY_FIELDS makes a record of them.
// The argument is the table's shape in 16 bytes, then its slots, and then the records by code.
#ifndef COPSE_DICTIONARY_FACE_H
#define COPSE_DICTIONARY_FACE_H

#include <copse/codec.h>
#include <copse/dictionary.h>

// The 32-bit parts of a record's field.
#define COPSE_FIELD_32(key, type) copse_encode_part_32(as_uint(key), type)
#define COPSE_FIELD_64(key, type)                   \
  (uint) copse_encode_part_64(as_ulong(key), type), \
      (uint)(copse_encode_part_64(as_ulong(key), type) >> 32)

// Inlined, the number of parts is a constant, and the record stays in registers.
#define COPSE_ON_RECORD COPSE_FUNCTION __attribute__((always_inline))

COPSE_ON_RECORD ulong copse_record_word(const private uint* record, uint parts, uint word) {
  return upsample(2 * word + 1 < parts ? record[2 * word + 1] : 0U,
                  2 * word < parts ? record[2 * word] : 0U);
}

COPSE_ON_RECORD ulong copse_record_hash(const private uint* record, uint parts) {
  if (parts <= 2) {
    return copse_word_hash(copse_record_word(record, parts, 0));
  }
  if (parts == 4) {
    return copse_long_word_hash(copse_record_word(record, parts, 0),
                                copse_record_word(record, parts, 1));
  }
  ulong hash = copse_length_hash(4 * parts);
  for (uint word = 0; word < COPSE_HEAD_WORDS || 2 * word < parts; ++word) {
    hash = copse_stirred(hash, copse_record_word(record, parts, word));
  }
  return copse_mix(hash);
}

COPSE_ON_RECORD bool copse_same_record(const global uint* kept, const private uint* record,
                                       uint parts) {
  uint differing = 0;
  for (uint k = 0; k < parts; ++k) {
    differing |= kept[k] ^ record[k];
  }
  return differing == 0;
}

COPSE_ON_RECORD uint copse_record_code(const global copse_table_shape* header,
                                       const private uint* record, uint parts) {
  const copse_table_shape shape = *header;
  const global uint* slots = (const global uint*)header + 4;
  const global uint* records = slots + shape.capacity;
  const ulong hash = copse_record_hash(record, parts);
  COPSE_RETURN_CODE(slots, shape, copse_slot_tag(hash, shape), copse_home_slot(hash, shape),
                    copse_same_record(records + (ulong)candidate * parts, record, parts));
}

#endif

typedef struct {
  copse_table_shape shape;
} COPSE_DICTIONARY;

COPSE_FUNCTION uint COPSE_JOIN(COPSE_DICTIONARY, size)(const global COPSE_DICTIONARY* dictionary) {
  return dictionary->shape.size;
}

COPSE_FUNCTION uint COPSE_JOIN(COPSE_DICTIONARY, find)(const global COPSE_DICTIONARY* dictionary,
                                                       COPSE_KEY_PARAMETERS) {
  const uint record[] = {COPSE_KEY_FIELDS};
  return copse_record_code(&dictionary->shape, record, sizeof(record) / sizeof(uint));
}
