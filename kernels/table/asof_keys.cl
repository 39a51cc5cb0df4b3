// The keys of an as-of join that searches an index of (code, time).
#include <table/timeline.h>

// A key is one 64-bit word, or if `wide` a pair. A `step` of -1 or 1 skips equal times; where it
// cannot, at the ends of the type, `choose_rows` drops them.
kernel void form_keys(const global uint* codes, const global void* times, ulong count, uint type,
                      int step, uint wide, global ulong* keys) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const ulong word = word_at(times, i, type);
  const ulong end = step < 0 ? 0 : 2 * sign_bit(type) - 1;
  const ulong stepped = word == end ? word : word + step;
  if (wide) {
    ((global ulong2*)keys)[i] = (ulong2)(CODE(codes, i), stepped);
  } else {
    keys[i] = (ulong)CODE(codes, i) << 32 | stepped;
  }
}
