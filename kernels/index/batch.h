// What the kernels that answer batches share. They take the arguments `query` and `codec`, which
// a program for large batches fixes, so that the compiler can drop the other cases.
#ifndef COPSE_BATCH_H
#define COPSE_BATCH_H

#include <copse/codec.h>
#include <copse/query.h>

#ifdef FIXED_QUERY
#define QUERY FIXED_QUERY
#define CODEC FIXED_CODEC
#else
#define QUERY query
#define CODEC codec
#endif

COPSE_FUNCTION uint load_answer(const global void* out, ulong position, uint query) {
  if (query == COPSE_CONTAINS) {
    return ((const global uchar*)out)[position] != 0 ? 0 : COPSE_NPOS;
  }
  return ((const global uint*)out)[position];
}

COPSE_FUNCTION void store_answer(global void* out, ulong position, uint query, uint answer) {
  if (query == COPSE_CONTAINS) {
    ((global uchar*)out)[position] = answer != COPSE_NPOS;
  } else {
    ((global uint*)out)[position] = answer;
  }
}

#endif
