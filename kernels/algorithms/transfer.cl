// Moves elements of `units` units of UNIT_BYTES each, with one work-item for each unit.
#include <copse/query.h>

#if UNIT_BYTES == 1
typedef uchar unit;
#elif UNIT_BYTES == 4
typedef uint unit;
#elif UNIT_BYTES == 8
typedef ulong unit;
#else
typedef uint4 unit;
#endif

// A fallback of up to 16 bytes comes by value, which saves a copy to the device.
kernel void gather(const global unit* values, ulong size, const global uint* rows, ulong count,
                   uint units, uint4 short_fallback, const global unit* long_fallback,
                   global unit* out) {
  const ulong i = COPSE_ITEM;
  if (i >= count * units) {
    return;
  }
  const ulong element = units == 1 ? i : i / units;
  const ulong part = i - element * units;
  const uint row = rows[element];
  if (row < size && row != COPSE_NPOS) {
    out[i] = values[(ulong)row * units + part];
  } else if (long_fallback) {
    out[i] = long_fallback[part];
  } else {
#if UNIT_BYTES == 1
    out[i] = shuffle(as_uchar16(short_fallback), (uchar2)((uchar)part)).x;
#elif UNIT_BYTES == 4
    out[i] = shuffle(short_fallback, (uint2)((uint)part)).x;
#elif UNIT_BYTES == 8
    out[i] = as_ulong(short_fallback.xy);
#else
    out[i] = short_fallback;
#endif
  }
}

// Each axis is a size and a stride. The sums wrap, so a stride may be negative.
kernel void gather_strided(const global unit* values, ulong first, const global ulong2* axes,
                           uint axis_count, ulong count, uint units, global unit* out) {
  const ulong i = COPSE_ITEM;
  if (i >= count * units) {
    return;
  }
  ulong rest = i / units;
  ulong place = first;
  for (uint axis = axis_count; axis-- > 0; rest /= axes[axis].x) {
    place += rest % axes[axis].x * axes[axis].y;
  }
  out[i] = values[place * units + i % units];
}

kernel void scatter(const global unit* values, const global uint* rows, ulong count, uint units,
                    global unit* out) {
  const ulong i = COPSE_ITEM;
  if (i < count * units) {
    out[(ulong)rows[i / units] * units + i % units] = values[i];
  }
}
