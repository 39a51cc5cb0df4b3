// For two sides that are in the order of their times: a work-item merges a part of the left with
// the right rows that it passes, and keeps the latest of each code in its own line of `latest`.
// A MIRRORED sweep starts from the last rows, and so finds the earliest of those to come.
#include <table/timeline.h>

#define ROW(step, count) (MIRRORED ? (count)-1 - (step) : (step))

COPSE_FUNCTION ulong time_at(const global void* times, uint step, uint count) {
  const ulong word = word_at(times, ROW(step, count), FIXED_TYPE);
  return MIRRORED ? ~word : word;
}

COPSE_FUNCTION bool passes(ulong right, ulong left, uint exact) {
  return exact ? right <= left : right < left;
}

COPSE_FUNCTION uint start_of(ulong part, uint count) {
  return (uint)(part * count / get_global_size(0));
}

kernel void find_disorder(const global void* times, uint count, global uint* disordered) {
  const uint end = start_of(get_global_id(0) + 1, count);
  uint found = 0;
  for (uint step = max(start_of(get_global_id(0), count), 1U); step < end; ++step) {
    found |= time_at(times, step, count) < time_at(times, step - 1, count);
  }
  if (found != 0) {
    atomic_or(disordered, 1);
  }
}

// How many right rows the left ones before a part pass.
COPSE_FUNCTION uint passed_before(ulong part, const global void* left, uint lefts,
                                  const global void* right, uint rights, uint exact) {
  const uint start = start_of(part, lefts);
  uint first = 0;
  for (uint end = start == 0 ? 0 : rights; first < end;) {
    const uint middle = first + (end - first) / 2;
    if (passes(time_at(right, middle, rights), time_at(left, start - 1, lefts), exact)) {
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return first;
}

COPSE_FUNCTION void note(const global uint* codes, uint row, global uint* own) {
  const uint code = CODE(codes, row);
  if (code != COPSE_NPOS) {
    own[code] = row;
  }
}

// Fills the next part's line with what this part passes.
kernel void note_passed(const global void* left, uint lefts, const global uint* right_codes,
                        const global void* right, uint rights, uint exact, ulong pitch,
                        global uint* latest) {
  const ulong next = get_global_id(0) + 1;
  if (next == get_global_size(0)) {
    return;
  }
  const uint end = passed_before(next, left, lefts, right, rights, exact);
  for (uint step = passed_before(next - 1, left, lefts, right, rights, exact); step < end; ++step) {
    note(right_codes, ROW(step, rights), latest + next * pitch);
  }
}

// Adds what all the earlier parts pass.
kernel void carry_passed(ulong pitch, ulong parts, global uint* latest) {
  for (ulong at = COPSE_ITEM + pitch; COPSE_ITEM < pitch && at < parts * pitch; at += pitch) {
    latest[at] = latest[at] == COPSE_NPOS ? latest[at - pitch] : latest[at];
  }
}

kernel void sweep(const global uint* restrict left_codes, const global void* restrict left,
                  uint lefts, const global uint* restrict right_codes,
                  const global void* restrict right, uint rights, uint exact, ulong pitch,
                  global uint* restrict latest, global uint* restrict found) {
  const ulong part = get_global_id(0);
  global uint* own = latest + part * pitch;
  uint passed = passed_before(part, left, lefts, right, rights, exact);
  const uint end = start_of(part + 1, lefts);
  for (uint step = start_of(part, lefts); step < end; ++step) {
    const ulong time = time_at(left, step, lefts);
    for (; passed < rights && passes(time_at(right, passed, rights), time, exact); ++passed) {
      note(right_codes, ROW(passed, rights), own);
    }
    const uint code = CODE(left_codes, ROW(step, lefts));
    found[ROW(step, lefts)] = code == COPSE_NPOS ? COPSE_NPOS : own[code];
  }
}
