// Finds the bounds of a key's columns, and packs them into words that have only the bits that vary.
#include <algorithms/stretches.h>
#include <column/number_place.h>
#include <column/numbers.h>

// Where a field goes. This and the next two are as in key_words.cpp.
typedef struct {
  uint word_bytes;
  uint shift;
  // Whether the word has fields already.
  uint joins;
  // Whether nulls are among the values, and if so their field.
  uint is_nullable;
  ulong null_field[2];
} word_place;

typedef struct {
  ulong least;
  ulong span;
  number_place from;
  uint bits;
} number_field;

// A string is four quarters of 32 bits, of which the bits that vary are moved together.
typedef struct {
  uint common[4];
  uint varying[4];
  // For each byte of a quarter, how far down it moves.
  uint drops[4];
  uint widths[4];
} string_layout;

// Words of 128 bits, for the rows of a step.
typedef struct {
  ulong low[ABREAST];
  ulong high[ABREAST];
} wide_words;

// As unsigned numbers of the same order. Without `numbers`, they are zero.
INLINED void load_numbers(const global void* restrict numbers, number_place from, stretch own,
                          uint i, private ulong* values) {
  const uint bits = bits_of(from.type);
#define LOAD_AS(type) \
  EACH { values[k] = ((const global type*)numbers)[ROW]; }
  if (!numbers) {
    EACH { values[k] = 0; }
  } else if (from.step != 1) {
    EACH {
      values[k] = bits == 32 ? ((const global uint*)numbers)[ROW * from.step + from.first]
                             : ((const global ulong*)numbers)[ROW * from.step + from.first];
    }
  } else if (bits == 32) {
    LOAD_AS(uint)
  } else if (bits == 64) {
    LOAD_AS(ulong)
  } else if (bits == 16) {
    LOAD_AS(ushort)
  } else {
    LOAD_AS(uchar)
  }
  const ulong flip = is_signed(from.type) ? sign_bit(from.type) : 0;
  EACH { values[k] ^= flip; }
}

// Up to 15 bytes, and their number in the last. A longer string has the number 16, as has one that
// ends with a zero, which padded bytes would lose.
INLINED void load_strings(const global ulong* restrict offsets,
                          const global ulong* restrict characters, stretch own, uint i,
                          private wide_words* values) {
  ulong starts[ABREAST];
  uint lengths[ABREAST];
  EACH {
    starts[k] = offsets[ROW];
    lengths[k] = (uint)min(offsets[ROW + 1] - starts[k], 16UL);
  }
#if ITEMS == 1
  // A CPU reads from any address, if the later strings leave it 16 bytes to read.
  if (offsets[min(i + ABREAST - 1, own.last)] + 16 <= offsets[own.last + 1]) {
    EACH {
      const global uchar* bytes = (const global uchar*)characters + starts[k];
      const ulong length = lengths[k] != 0 && bytes[lengths[k] - 1] == 0 ? 16 : lengths[k];
      const uchar16 places = (uchar16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
      const ulong2 kept =
          as_ulong2(vload16(0, bytes) & as_uchar16(places < (uchar16)(length % 16)));
      values->low[k] = kept.x;
      values->high[k] = kept.y | length << 56;
    }
    return;
  }
#endif
  ulong words[ABREAST][3];
  EACH {
    const uint end = lengths[k] % 16 == 0 ? 0 : (uint)starts[k] % 8 + lengths[k];
    COPSE_UNROLL for (uint w = 0; w < 3; ++w) {
      words[k][w] = 8 * w < end ? characters[starts[k] / 8 + w] : 0;
    }
  }
  EACH {
    const uint skipped = (uint)starts[k] % 8 * 8;
    const ulong low = words[k][0] >> skipped | words[k][1] << 1 << (63 - skipped);
    const ulong high = words[k][1] >> skipped | words[k][2] << 1 << (63 - skipped);
    const bool is_low = lengths[k] <= 8;
    const uint unused = (0 - 8 * lengths[k]) % 64;
    const ulong top = (is_low ? low : high) << unused;
    const ulong length = lengths[k] != 0 && top >> 56 == 0 ? 16 : lengths[k];
    values->low[k] = is_low ? top >> unused : low;
    values->high[k] = (is_low ? 0 : top >> unused) | length << 56;
  }
}

INLINED void load_flags(const global uchar* restrict flags, stretch own, uint i,
                        private bool* values) {
  if (flags) {
    EACH { values[k] = flags[ROW] != 0; }
  } else {
    EACH { values[k] = false; }
  }
}

// The largest number and the largest complement, or the bits of any string and of any complement.
INLINED ulong4 both(ulong4 a, ulong4 b, bool is_text) { return is_text ? a | b : max(a, b); }

INLINED void report(ulong4 found, bool is_text, uint item, local ulong4* space,
                    global ulong4* bounds) {
  ROLLED for (uint half_count = ITEMS / 2; half_count != 0; half_count /= 2) {
    if (item >= half_count && item < 2 * half_count) {
      space[item] = found;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_count) {
      found = both(found, space[item + half_count], is_text);
    }
  }
  if (item == 0) {
    *bounds = found;
  }
}

// The step that comes `leap` after this one, but the last is never left out: sorted rows have their
// extremes at the ends.
COPSE_FUNCTION uint step_after(uint i, uint leap, stretch own) {
  const uint step = ABREAST * ITEMS;
  return i + clamp((own.last - i) / step, 1U, leap) * step;
}

#define EACH_LEAP ROLLED for (uint i = own.first; i <= own.last; i = step_after(i, leap, own))

APART ulong2 bounds_of_numbers(const global void* restrict numbers, number_place from,
                               const global uchar* restrict nulls, uint leap, stretch own) {
  ulong least = ULONG_MAX;
  ulong most = 0;
  EACH_LEAP {
    ulong values[ABREAST];
    bool null[ABREAST];
    load_numbers(numbers, from, own, i, values);
    load_flags(nulls, own, i, null);
    EACH {
      least = null[k] ? least : min(least, values[k]);
      most = null[k] ? most : max(most, values[k]);
    }
  }
  return (ulong2)(most, ~least);
}

// Each work-group writes the bounds of its rows that are not null, from the place `first` on. It
// reads one step in each `leap`.
GROUP_KERNEL bound_numbers(const global void* restrict numbers, number_place from,
                           const global uchar* restrict nulls, uint leap, stretches all,
                           global ulong4* restrict bounds, uint first) {
  local ulong4 space[ITEMS];
  const ulong2 found = bounds_of_numbers(numbers, from, nulls, leap, OWN_STRETCH(all));
  report((ulong4)(found.x, 0, found.y, 0), false, get_local_id(0), space,
         bounds + first + get_group_id(0));
}

APART void bounds_of_strings(const global ulong* restrict offsets,
                             const global ulong* restrict characters,
                             const global uchar* restrict nulls, uint leap, stretch own,
                             private ulong4* found) {
  ulong any[2] = {0, 0};
  ulong lacked[2] = {0, 0};
  EACH_LEAP {
    wide_words values;
    bool null[ABREAST];
    load_strings(offsets, characters, own, i, &values);
    load_flags(nulls, own, i, null);
    EACH {
      any[0] |= null[k] ? 0 : values.low[k];
      any[1] |= null[k] ? 0 : values.high[k];
      lacked[0] |= null[k] ? 0 : ~values.low[k];
      lacked[1] |= null[k] ? 0 : ~values.high[k];
    }
    if (any[1] >> 60 != 0) {
      break;
    }
  }
  *found = (ulong4)(any[0], any[1], lacked[0], lacked[1]);
}

GROUP_KERNEL bound_strings(const global ulong* restrict offsets,
                           const global ulong* restrict characters,
                           const global uchar* restrict nulls, uint leap, stretches all,
                           global ulong4* restrict bounds, uint first) {
  local ulong4 space[ITEMS];
  ulong4 found;
  bounds_of_strings(offsets, characters, nulls, leap, OWN_STRETCH(all), &found);
  report(found, true, get_local_id(0), space, bounds + first + get_group_id(0));
}

INLINED void shift_up(private wide_words* words, uint bits, stretch own, uint i) {
  EACH {
    const ulong low = words->low[k];
    words->high[k] =
        bits < 64 ? words->high[k] << bits | low >> 1 >> (63 - bits) : low << (bits - 64);
    words->low[k] = bits < 64 ? low << bits : 0;
  }
}

// The columns that every field has. A row that is `missed`, out of bounds, or a null that is no
// value, gets a word of all ones, and is flagged in `unmatched`. One that is out of bounds also
// sets `strayed`. All but `words` may be null.
#define FIELD_COLUMNS                                                                     \
  const global uchar *restrict nulls, const global uchar *restrict missed, word_place to, \
      global void *restrict words, global uchar *restrict unmatched,                      \
      global uchar *restrict strayed
#define PASSED_ON nulls, missed, to, words, unmatched, strayed

INLINED void store_fields(private wide_words* fields, private bool* outside, FIELD_COLUMNS,
                          stretch own, uint i) {
  bool null[ABREAST];
  load_flags(nulls, own, i, null);
  bool strays = false;
  EACH { strays |= outside[k] & !null[k]; }
  if (strays && strayed) {
    *strayed = 1;
  }
  if (nulls || missed) {
    bool lost[ABREAST];
    load_flags(missed, own, i, lost);
    EACH {
      outside[k] = null[k] ? !to.is_nullable : outside[k] | lost[k];
      fields->low[k] = null[k] ? to.null_field[0] : fields->low[k];
      fields->high[k] = null[k] ? to.null_field[1] : fields->high[k];
    }
  }
#define STORE_AS(type, field)                                                      \
  type earlier[ABREAST];                                                           \
  EACH { earlier[k] = to.joins && IS_ROW ? ((global type*)words)[ROW] : (type)0; } \
  EACH {                                                                           \
    if (IS_ROW) {                                                                  \
      ((global type*)words)[ROW] = outside[k] ? ~(type)0 : earlier[k] | (field);   \
    }                                                                              \
  }
  if (to.word_bytes == 4) {
    STORE_AS(uint, (uint)fields->low[k] << to.shift)
  } else if (to.word_bytes == 8) {
    STORE_AS(ulong, fields->low[k] << to.shift)
  } else {
    shift_up(fields, to.shift, own, i);
    STORE_AS(ulong2, (ulong2)(fields->low[k], fields->high[k]))
  }
  if (unmatched) {
    EACH {
      if (outside[k]) {
        unmatched[ROW] = 1;
      }
    }
  }
}

APART void pack_some_numbers(const global void* restrict high_numbers, number_field high,
                             const global void* restrict low_numbers, number_field low,
                             FIELD_COLUMNS, stretch own) {
  EACH_STEP {
    wide_words fields;
    bool outside[ABREAST];
    EACH {
      fields.low[k] = fields.high[k] = 0;
      outside[k] = false;
    }
    ROLLED for (uint turn = 0; turn < (low_numbers ? 2 : 1); ++turn) {
      const number_field one = turn == 0 ? high : low;
      ulong values[ABREAST];
      load_numbers(turn == 0 ? high_numbers : low_numbers, one.from, own, i, values);
      if (is_float(one.from.type)) {
        EACH { values[k] = copse_encode_half(values[k], one.from.type); }
      }
      EACH {
        fields.low[k] = fields.low[k] << one.bits % 64 | (values[k] - one.least);
        outside[k] |= values[k] - one.least > one.span;
      }
    }
    store_fields(&fields, outside, PASSED_ON, own, i);
  }
}

// A number's field is its distance from the `least`, which is at most `span`. Two columns without
// masks may come together, if they fit 64 bits.
GROUP_KERNEL pack_numbers(const global void* restrict high_numbers, number_field high,
                          const global void* restrict low_numbers, number_field low, FIELD_COLUMNS,
                          stretches all) {
  pack_some_numbers(high_numbers, high, low_numbers, low, PASSED_ON, OWN_STRETCH(all));
}

APART void pack_some_strings(const global ulong* restrict offsets,
                             const global ulong* restrict characters, string_layout layout,
                             FIELD_COLUMNS, stretch own) {
  EACH_STEP {
    wide_words values;
    load_strings(offsets, characters, own, i, &values);
    wide_words fields;
    bool outside[ABREAST];
    EACH {
      fields.low[k] = fields.high[k] = 0;
      outside[k] = false;
    }
    COPSE_UNROLL for (uint q = 0; q < 4; ++q) {
      uint quarters[ABREAST];
      EACH {
        quarters[k] =
            (uint)((q < 2 ? values.low[k] : values.high[k]) >> q % 2 * 32) ^ layout.common[q];
        outside[k] |= (quarters[k] & ~layout.varying[q]) != 0;
      }
      if (layout.widths[q] != 0) {
        shift_up(&fields, layout.widths[q] % 64, own, i);
        EACH {
          COPSE_UNROLL for (uint byte = 0; byte < 32; byte += 8) {
            fields.low[k] |= (quarters[k] & 0xFFU << byte) >> (layout.drops[q] >> byte);
          }
        }
      }
    }
    store_fields(&fields, outside, PASSED_ON, own, i);
  }
}

GROUP_KERNEL pack_strings(const global ulong* restrict offsets,
                          const global ulong* restrict characters, string_layout layout,
                          FIELD_COLUMNS, stretches all) {
  pack_some_strings(offsets, characters, layout, PASSED_ON, OWN_STRETCH(all));
}
