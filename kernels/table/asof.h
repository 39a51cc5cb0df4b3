// What the kernels of as-of joins share. Null `codes` are all zero.
#ifndef COPSE_ASOF_H
#define COPSE_ASOF_H

#include <column/numbers.h>
#include <copse/query.h>

#define CODE(codes, i) ((codes) ? (codes)[i] : 0)

COPSE_FUNCTION ulong word_at(const global void* times, ulong i, uint type) {
  return type < COPSE_U64 ? copse_encode_part_32(((const global uint*)times)[i], type)
                          : copse_encode_part_64(((const global ulong*)times)[i], type);
}

#endif
