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
