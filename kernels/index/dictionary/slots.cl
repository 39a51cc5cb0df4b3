// The steps of table.cl that need no keys, and so serve dictionaries of every type.
#include <algorithms/select.h>
#include <index/dictionary/slots.h>

// Gives every claimed slot its code, from the selection of the rows that won. A work-item takes
// four, so that their reads wait together.
kernel void number_slots(global uint4* restrict slots, table_shape shape,
                         const global ulong* restrict marks, const global ulong* restrict starts) {
  if (COPSE_ITEM >= shape.capacity / 4) {
    return;
  }
  uint held[4];
  vstore4(slots[COPSE_ITEM], 0, held);
  COPSE_UNROLL for (uint k = 0; k < 4; ++k) {
    const bool claimed = held[k] != EMPTY && (held[k] & shape.mask) >= shape.size;
    const uint row = claimed ? (held[k] & shape.mask) - shape.size : 0;
    held[k] -= row - (uint)marked_before(marks, starts, row);
  }
  slots[COPSE_ITEM] = vload4(0, held);
}

// A work-item takes four rows, so that their reads wait together.
kernel void fetch_codes(const global uint* restrict slots, table_shape shape,
                        const global uchar* restrict flags, ulong count,
                        global uint* restrict codes) {
  const ulong first = COPSE_ITEM * 4;
  if (first + 4 <= count) {
    const int4 lost = convert_int4(((const global uchar4*)flags)[COPSE_ITEM]) == 0;
    const uint4 own = ((global uint4*)codes)[COPSE_ITEM];
    // The others read slot 0, which spares a CPU its branches.
    const uint4 at = own & as_uint4(lost);
    const uint4 held = (uint4)(slots[at.x], slots[at.y], slots[at.z], slots[at.w]);
    ((global uint4*)codes)[COPSE_ITEM] = select(own, held & shape.mask, lost);
    return;
  }
  ROLLED for (ulong i = first; i < count; ++i) {
    codes[i] = flags[i] == 0 ? slots[codes[i]] & shape.mask : codes[i];
  }
}

// Undoes an insert. No earlier key lies behind a later one on its probe, so none is cut off.
kernel void clear_later(global uint* slots, table_shape shape) {
  if (COPSE_ITEM < shape.capacity && (slots[COPSE_ITEM] & shape.mask) >= shape.size) {
    slots[COPSE_ITEM] = EMPTY;
  }
}
