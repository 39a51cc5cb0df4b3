// Fetches elements of `units` units of 1, 4, 8 or 16 bytes each, with one work-item for each unit.
#include <copse/query.h>

// A fallback of up to 16 bytes comes by value, which saves a copy to the device.
kernel void gather(const global void* values, ulong size, const global uint* rows, ulong count,
                   uint units, uint unit_bytes, ulong2 short_fallback,
                   const global void* long_fallback, global void* out) {
  const ulong i = COPSE_ITEM;
  if (i >= count * units) {
    return;
  }
  const ulong element = units == 1 ? i : i / units;
  const ulong part = i - element * units;
  const uint row = rows[element];
  const bool present = row < size && row != COPSE_NPOS;
  const global void* source = present ? values : long_fallback;
  const ulong at = present ? (ulong)row * units + part : part;
  const uint byte = (uint)part * unit_bytes;
  const ulong rest = (byte < 8 ? short_fallback.x : short_fallback.y) >> 8 * (byte % 8);
  if (unit_bytes == 4) {
    ((global uint*)out)[i] = source ? ((const global uint*)source)[at] : (uint)rest;
  } else if (unit_bytes == 8) {
    ((global ulong*)out)[i] = source ? ((const global ulong*)source)[at] : rest;
  } else if (unit_bytes == 16) {
    ((global ulong2*)out)[i] = source ? ((const global ulong2*)source)[at] : short_fallback;
  } else {
    ((global uchar*)out)[i] = source ? ((const global uchar*)source)[at] : (uchar)rest;
  }
}
