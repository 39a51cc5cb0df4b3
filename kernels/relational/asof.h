// What the kernels of as-of joins share. Null `codes` are all zero.
#ifndef COPSE_ASOF_H
#define COPSE_ASOF_H

#include <column/numbers.h>
#include <copse/query.h>

#define CODE(codes, i) ((codes) ? (codes)[i] : 0)

COPSE_FUNCTION ulong word_at(const global void* times, ulong i, uint type) {
  return copse_encode_half(load_number(times, i, type), type);
}

#endif
