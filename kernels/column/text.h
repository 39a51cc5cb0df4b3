// The bytes of strings, read through aligned words. Device memory is whole words, so the word of
// any byte can be read.
#ifndef COPSE_TEXT_H
#define COPSE_TEXT_H

#include <copse/portable.h>

// Up to eight of the `length` bytes from `at` on, the first lowest, and zeros for the rest.
COPSE_FUNCTION ulong bytes_at(const global ulong* characters, ulong at, ulong length) {
  if (length == 0) {
    return 0;
  }
  const uint skipped = (uint)at % 8;
  const uint taken = (uint)min(length, 8UL);
  ulong bytes = characters[at / 8] >> 8 * skipped;
  if (skipped + taken > 8) {
    bytes |= characters[at / 8 + 1] << (64 - 8 * skipped);
  }
  return bytes & ~0UL >> (64 - 8 * taken);
}

// Such bytes as a number that has their order.
COPSE_FUNCTION ulong first_highest(ulong bytes) { return as_ulong(as_uchar8(bytes).s76543210); }

// How many of `length` bytes agree, from the start.
COPSE_FUNCTION ulong common_length(const global ulong* a, ulong a_at, const global ulong* b,
                                   ulong b_at, ulong length) {
  ROLLED for (ulong done = 0; done < length; done += 8) {
    const ulong differing =
        bytes_at(a, a_at + done, length - done) ^ bytes_at(b, b_at + done, length - done);
    if (differing != 0) {
      return done + (63 - clz(differing & -differing)) / 8;
    }
  }
  return length;
}

#endif
