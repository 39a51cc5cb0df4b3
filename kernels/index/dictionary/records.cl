// A key of several columns as one record: first a field for each number, encoded, and for the end
// of each string but the last; then the strings' bytes. Without strings, `offsets` are null and
// the records are `fixed_bytes` apart.
#include <algorithms/expand.h>
#include <column/text.h>
#include <copse/codec.h>
#include <copse/query.h>

// As in records.cpp. The elements of a column are `stride` 32-bit words apart.
typedef struct {
  uint at;
  uint type;
  uint first_word;
  uint stride;
} number_field;

// Where the ends of this string and of the one before lie, or npos.
typedef struct {
  uint start_at;
  uint end_at;
} text_field;

#define RECORD(i) (offsets ? offsets[i] : (i)*fixed_bytes)

COPSE_FUNCTION void write_field(global uchar* records, ulong at, ulong value, uint bytes) {
  if (at % 4 != 0) {
    for (uint k = 0; k < bytes; ++k) {
      records[at + k] = (uchar)(value >> 8 * k);
    }
    return;
  }
  for (uint k = 0; k < bytes; k += 4) {
    *(global uint*)(records + at + k) = (uint)(value >> 8 * k);
  }
}

// From the record's start.
COPSE_FUNCTION ulong start_of(const global uchar* records, ulong record, uint fixed_bytes,
                              text_field field) {
  if (field.start_at == COPSE_NPOS) {
    return fixed_bytes;
  }
  // Byte by byte, since other work-items may be writing the rest of the word.
  ulong start = 0;
  for (uint k = 0; k < 8; ++k) {
    start |= (ulong)records[record + field.start_at + k] << 8 * k;
  }
  return start;
}

kernel void write_numbers(const global uint* column, ulong count, number_field field,
                          const global ulong* offsets, uint fixed_bytes, global uchar* records) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const global uint* words = column + i * field.stride + field.first_word;
    const bool wide = field.type >= COPSE_U64;
    const ulong raw = upsample(wide ? words[1] : 0, words[0]);
    write_field(records, RECORD(i) + field.at, copse_encode_half(raw, field.type), wide ? 8 : 4);
  }
}

kernel void read_numbers(const global ulong* records, const global ulong* offsets, uint fixed_bytes,
                         ulong count, number_field field, global uint* column) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    global uint* words = column + i * field.stride + field.first_word;
    const bool wide = field.type >= COPSE_U64;
    const ulong raw =
        copse_decode_half(bytes_at(records, RECORD(i) + field.at, wide ? 8 : 4), field.type);
    words[0] = (uint)raw;
    if (wide) {
      words[1] = (uint)(raw >> 32);
    }
  }
}

// Adds a column of strings to the offsets of the records. The first sets them.
kernel void make_room(const global ulong* column, ulong count, uint fixed_bytes, text_field field,
                      global ulong* offsets) {
  const ulong i = COPSE_ITEM;
  if (i <= count) {
    offsets[i] =
        (field.start_at == COPSE_NPOS ? i * fixed_bytes : offsets[i]) + column[i] - column[0];
  }
}

kernel void write_ends(const global ulong* column, ulong count, text_field field,
                       const global ulong* offsets, uint fixed_bytes, global uchar* records) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong end = start_of(records, offsets[i], fixed_bytes, field) + column[i + 1] - column[i];
    write_field(records, offsets[i] + field.end_at, end, 8);
  }
}

// A work-item takes SHARE bytes of the column, so that a long string is shared out.
kernel void write_text(const global uchar* characters, const global ulong* column, ulong count,
                       text_field field, const global ulong* offsets, uint fixed_bytes,
                       global uchar* records) {
  ulong at = column[0] + COPSE_ITEM * SHARE;
  const ulong end = min(at + SHARE, column[count]);
  for (ulong i = 0; at < end;) {
    i = next_range(column, count, at, i);
    const ulong moved = offsets[i] + start_of(records, offsets[i], fixed_bytes, field) - column[i];
    for (const ulong stop = min(end, column[i + 1]); at < stop; ++at) {
      records[at + moved] = characters[at];
    }
  }
}

kernel void locate_text(const global uchar* records, const global ulong* offsets, uint fixed_bytes,
                        ulong count, text_field field, global ulong* starts,
                        global ulong* lengths) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const text_field next = {field.end_at, COPSE_NPOS};
    const ulong start = start_of(records, offsets[i], fixed_bytes, field);
    const ulong end = field.end_at == COPSE_NPOS ? offsets[i + 1] - offsets[i]
                                                 : start_of(records, offsets[i], fixed_bytes, next);
    starts[i] = offsets[i] + start;
    lengths[i] = end - start;
  }
}
