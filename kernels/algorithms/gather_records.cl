// Fetches scattered rows of several long columns through records of 32 bytes. That is the least
// that a GPU reads from memory, so a row then takes one read, and not one for each column.
//
// A record may start with a string of up to 15 bytes, and its length in the next.
#include <algorithms/several_columns.h>
#include <column/text.h>

kernel void pack_records(SEVERAL(const global void, source), const global ulong* restrict offsets,
                         const global ulong* restrict characters, ulong size, column_shapes shapes,
                         global ulong4* restrict records) {
  const ulong row = COPSE_ITEM;
  if (row >= size) {
    return;
  }
  const global void* sources[] = LISTED(source);
  ulong values[COPSE_MOST_MOVED];
  EACH_COLUMN { values[c] = load_element(sources[c], row, shapes.bytes[c]); }
  ulong4 record = 0;
  if (offsets) {
    const ulong start = offsets[row];
    const ulong length = offsets[row + 1] - start;
    record.x = bytes_at(characters, start, length);
    record.y = bytes_at(characters, start + 8, sub_sat(length, 8UL)) | length << 56;
  }
  EACH_COLUMN {
    const ulong placed = values[c] << shapes.places[c] % 8 * 8;
    const uint word = shapes.places[c] / 8;
    record |= (ulong4)(word == 0 ? placed : 0, word == 1 ? placed : 0, word == 2 ? placed : 0,
                       word == 3 ? placed : 0);
  }
  records[row] = record;
}

// The `strings` keep their form. They are null if the records have none.
kernel void fetch_records(const global ulong4* restrict records, ulong size, column_shapes shapes,
                          const global uint* restrict rows, ulong count,
                          SEVERAL(global void, target), global ulong2* restrict strings) {
  if (COPSE_ITEM >= count) {
    return;
  }
  global void* targets[] = LISTED(target);
  const uint row = rows[COPSE_ITEM];
  const ulong4 record = row < size ? records[row] : 0;
  if (strings) {
    strings[COPSE_ITEM] = record.xy;
  }
  EACH_COLUMN {
    const uint place = shapes.places[c];
    const ulong2 part = place < 16 ? record.xy : record.zw;
    const ulong value = (place % 16 < 8 ? part.x : part.y) >> place % 8 * 8;
    store_element(targets[c], COPSE_ITEM, shapes.bytes[c],
                  row < size ? value : shapes.fallbacks[c]);
  }
}
