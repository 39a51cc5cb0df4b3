// The steps around the sort that puts rows in order of code and time.
#include <launch/work_group.h>
#include <table/timeline.h>

// As `time_survey` in timeline.cpp.
typedef struct {
  ulong least;
  ulong most;
  uint times_fall;
  uint rows_fall;
} time_survey;

// Each work-group looks at `share` rows. The bounds are of those that have a code.
GROUP_KERNEL survey_times(const global uint* restrict codes, const global void* restrict times,
                          uint count, uint type, uint share, global time_survey* restrict surveys) {
  local time_survey all[ITEMS];
  const uint item = get_local_id(0);
  const ulong first = COPSE_GROUP * share;
  time_survey own = {ULONG_MAX, 0, 0, 0};
  const ulong end = min(first + share, (ulong)count);
  // Without times, the first row that is out of order tells all.
  for (ulong i = first + item; i < end && (times || !own.rows_fall); i += ITEMS) {
    const ulong before = sub_sat(i, 1UL);
    const uint code = CODE(codes, i);
    const uint earlier = CODE(codes, before);
    const ulong word = times ? word_at(times, i, type) : 0;
    const bool falls = times && word < word_at(times, before, type);
    own.least = code == COPSE_NPOS ? own.least : min(own.least, word);
    own.most = code == COPSE_NPOS ? own.most : max(own.most, word);
    own.times_fall |= falls;
    own.rows_fall |= (code < earlier) | ((code == earlier) & (code != COPSE_NPOS) & falls);
  }
  ROLLED for (uint half_items = ITEMS / 2; half_items != 0; half_items /= 2) {
    all[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    const time_survey other = all[item ^ half_items];
    own.least = min(own.least, other.least);
    own.most = max(own.most, other.most);
    own.times_fall |= other.times_fall;
    own.rows_fall |= other.rows_fall;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (item == 0) {
    surveys[COPSE_GROUP] = own;
  }
}

// One word has the code above `bits` of the time. The rows without a code get the code `groups`.
kernel void pack_times(const global uint* restrict codes, const global void* restrict times,
                       uint count, uint type, ulong least, uint bits, uint groups,
                       global ulong* restrict words) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const uint code = min(codes[i], groups);
    words[i] = (ulong)code << bits | (code == groups ? 0 : word_at(times, i, type) - least);
  }
}

// The words become the times.
kernel void unpack_times(global ulong* restrict words, uint count, ulong least, uint bits,
                         uint groups, global uint* restrict codes) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    const ulong code = words[i] >> bits;
    codes[i] = code == groups ? COPSE_NPOS : (uint)code;
    words[i] = words[i] - (code << bits) + least;
  }
}

kernel void fetch_times(const global void* restrict times, uint type,
                        const global uint* restrict rows, const global uint* restrict tour,
                        uint count, global ulong* restrict words) {
  const ulong place = toured_place(tour, COPSE_ITEM, count);
  if (place < count) {
    words[place] = word_at(times, ROW_AT(rows, place), type);
  }
}

// To the order of the places, or `back` to that of the rows.
kernel void move_elements(const global void* restrict elements, uint bytes,
                          const global uint* restrict rows, const global uint* restrict tour,
                          uint count, uint back, global void* restrict moved) {
  const ulong place = toured_place(tour, COPSE_ITEM, count);
  if (place >= count) {
    return;
  }
  const ulong from = back ? place : rows[place];
  const ulong to = back ? rows[place] : place;
  if (bytes == 16) {
    vstore2(vload2(from, (const global ulong*)elements), to, (global ulong*)moved);
  } else {
    const uint type = bytes == 8   ? COPSE_U64
                      : bytes == 4 ? COPSE_U32
                      : bytes == 2 ? COPSE_U16
                                   : COPSE_U8;
    store_number(moved, to, type, load_number(elements, from, type));
  }
}

kernel void find_starts(const global uint* restrict codes, uint count, uint groups,
                        uint ignored_bits, global uint* restrict starts) {
  const ulong code = COPSE_ITEM;
  if (code > groups) {
    return;
  }
  uint first = 0;
  ROLLED for (uint end = count; first < end;) {
    const uint middle = first + (end - first) / 2;
    if ((ulong)CODE(codes, middle) >> ignored_bits < code) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  starts[code] = first;
}

kernel void first_of_legs(const global uint* restrict rows, uint legs,
                          global uint* restrict firsts) {
  if (COPSE_ITEM < legs) {
    firsts[COPSE_ITEM] = rows[COPSE_ITEM * LEG];
  }
}
