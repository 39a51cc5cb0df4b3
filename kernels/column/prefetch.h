// How a CPU's kernel asks for memory that it will soon read.
#ifndef COPSE_PREFETCH_H
#define COPSE_PREFETCH_H

#include <copse/portable.h>

COPSE_FUNCTION void request_line(const global void* at) {
#if defined(__x86_64__) || defined(__aarch64__)
  // Unlike OpenCL's own prefetch, this is sure to become an instruction.
  __builtin_prefetch((const void*)(ulong)at);
#else
  prefetch((const global uchar*)at, 1);
#endif
}

#endif
