// How the kernels of a dictionary read, compare and hash its keys, which table.cl describes.
#include <column/prefetch.h>
#include <column/text.h>
#include <copse/codec.h>
#include <copse/query.h>
#include <index/dictionary/slots.h>

// `form` is the codec of words, if it ENCODES any, or the length of strings that have no offsets.
#define KEYS(name)                                                                      \
  const global void *restrict name##_data, const global ulong *restrict name##_offsets, \
      uint name##_form
#define ALL_OF(name) name##_data, name##_offsets, name##_form
#define KEY(name, i) key_at(ALL_OF(name), i)
// Calls a function such as `key_at` on the key with that number, without a branch.
#define NUMBERED(function, number)                               \
  function((number) < shape.size ? kept_data : batch_data,       \
           (number) < shape.size ? kept_offsets : batch_offsets, \
           (number) < shape.size ? kept_form : batch_form,       \
           (number) - ((number) < shape.size ? 0 : shape.size))

#if COPSE_BITS != 0

typedef COPSE_WORD any_key;

INLINED any_key key_at(const global void* data, const global ulong* offsets, uint form, ulong i) {
  const COPSE_WORD word = ((const global COPSE_WORD*)data)[i];
  return ENCODES ? COPSE_ENCODE(word, form) : word;
}

INLINED bool same(any_key a, any_key b) { return COPSE_EQUAL(a, b); }

// What `key_at` reads first.
INLINED const global void* entry_at(const global void* data, const global ulong* offsets, uint form,
                                    ulong i) {
  return (const global COPSE_WORD*)data + i;
}

INLINED ulong hash_of(any_key key) {
#if COPSE_BITS == 128
  return copse_long_word_hash(key.low, key.high);
#else
  return copse_word_hash(key);
#endif
}

#else

// Most keys end within so many words, which are read once, and together.
#define HEAD COPSE_HEAD_WORDS

typedef struct {
  const global ulong* characters;
  ulong at;
  ulong length;
  ulong head[HEAD];
} any_key;

INLINED any_key key_at(const global void* data, const global ulong* offsets, uint form, ulong i) {
  any_key key = {(const global ulong*)data, offsets ? offsets[i] : i * form,
                 offsets ? offsets[i + 1] - offsets[i] : form};
  const uint skipped = (uint)key.at % 8;
  const uint taken = (uint)min(key.length, 8UL * HEAD);
  ulong words[HEAD + 1];
  COPSE_UNROLL for (uint k = 0; k <= HEAD; ++k) {
    words[k] = taken != 0 && 8 * k < skipped + taken ? key.characters[key.at / 8 + k] : 0;
  }
  COPSE_UNROLL for (uint k = 0; k < HEAD; ++k) {
    const ulong bytes = words[k] >> 8 * skipped | words[k + 1] << 1 << (63 - 8 * skipped);
    const uint left = sub_sat(taken, 8 * k);
    key.head[k] = left < 8 ? bytes & ~(~0UL << 8 * left) : bytes;
  }
  return key;
}

INLINED const global void* entry_at(const global void* data, const global ulong* offsets, uint form,
                                    ulong i) {
  return offsets ? (const global uchar*)(offsets + i) : (const global uchar*)data + i * form;
}

INLINED void request_head(const global void* data, const global ulong* offsets, uint form,
                          ulong i) {
  const global uchar* start = (const global uchar*)data + (offsets ? offsets[i] : i * form);
  request_line(start);
  request_line(start + 8 * HEAD - 1);
}

INLINED bool same(any_key a, any_key b) {
  ulong differing = a.length ^ b.length;
  COPSE_UNROLL for (uint k = 0; k < HEAD; ++k) { differing |= a.head[k] ^ b.head[k]; }
  const ulong rest = sub_sat(a.length, 8UL * HEAD);
  return differing == 0 &&
         common_length(a.characters, a.at + 8 * HEAD, b.characters, b.at + 8 * HEAD, rest) == rest;
}

INLINED ulong hash_of(any_key key) {
  ulong hash = copse_length_hash(key.length);
  COPSE_UNROLL for (uint k = 0; k < HEAD; ++k) { hash = copse_stirred(hash, key.head[k]); }
  ROLLED for (ulong done = 8 * HEAD; done < key.length; done += 8) {
    hash = copse_stirred(hash, bytes_at(key.characters, key.at + done, key.length - done));
  }
  return copse_mix(hash);
}

#endif
