// A statistic of each place's window of a timeline, from the folds of folds.h.
//
// Eight elements make a node, and eight nodes one of the next level. Each node has three folds: its
// own; its `head`, from the first of its eight to itself; and its `tail`, from itself to the last.
// A window is a few elements at each end, and between them a tail and a head of each level. So it
// reads no value outside itself, and a window eight times as long takes two more folds.
#include <algorithms/select.h>
#include <table/folds.h>
#include <table/timeline.h>

#define FAN 8U

#if ITEMS == 1
#define FAN_UNROLL ROLLED
#else
#define FAN_UNROLL COPSE_UNROLL
#endif

// The values in the order of the places. `nulls` and `flags` may be null.
kernel void arrange_elements(const global void* restrict values, const global uchar* restrict nulls,
                             const global uint* restrict rows, const global uint* restrict tour,
                             uint count, fold_plan plan, global element* restrict elements,
                             global uchar* restrict flags, global uint* news) {
  const ulong place = toured_place(tour, COPSE_ITEM, count);
  if (place >= count) {
    return;
  }
  const uint row = ROW_AT(rows, place);
  const fixed number = load_element(values, row, plan.type);
  const bool is_null = nulls && nulls[row] != 0;
  elements[place] = is_null ? NO_ELEMENT : element_of(number, plan, news);
  if (flags) {
    flags[place] = is_null;
  }
}

// Only a spread needs to know of nulls, since a zero changes no other fold.
COPSE_FUNCTION fold with_place(fold all, const global element* elements, const global ulong* nulls,
                               uint place) {
  return FOLD == SPREAD && nulls && is_marked(nulls, place) ? all : with(all, elements[place]);
}

kernel void fold_elements(const global element* restrict elements,
                          const global ulong* restrict nulls, uint nodes,
                          global fold* restrict own) {
  if (COPSE_ITEM < nodes) {
    fold all = {0};
    FAN_UNROLL for (uint k = 0; k < FAN; ++k) {
      all = with_place(all, elements, nulls, (uint)COPSE_ITEM * FAN + k);
    }
    own[COPSE_ITEM] = settled(all);
  }
}

// The levels lie end to end. This one has `nodes`, from `base` on. The last nodes may be fewer than
// eight, and then have no parent.
kernel void fold_level(global fold* own, uint base, uint nodes, global fold* restrict heads,
                       global fold* restrict tails) {
  if (COPSE_ITEM >= nodes) {
    return;
  }
  const uint node = (uint)COPSE_ITEM;
  const uint first = node / FAN * FAN;
  fold head = {0};
  fold tail = {0};
  ROLLED for (uint k = first; k < min(first + FAN, nodes); ++k) {
    const fold one = own[base + k];
    head = k <= node ? joined(head, one) : head;
    tail = k >= node ? joined(tail, one) : tail;
  }
  heads[base + node] = head;
  tails[base + node] = tail;
  if (node == first + FAN - 1) {
    own[base + nodes + node / FAN] = settled(head);
  }
}

COPSE_FUNCTION uint nodes_reaching(uint first) { return first / FAN + (first % FAN != 0); }

// Of the lowest level's nodes from `first` to `end`.
COPSE_FUNCTION fold fold_nodes(const global fold* own, const global fold* heads,
                               const global fold* tails, uint nodes, uint first, uint end) {
  fold all = {0};
  uint base = 0;
  ROLLED while (first < end &&
                (first / FAN != (end - 1) / FAN || first % FAN == 0 || end % FAN == 0)) {
    if (first % FAN != 0) {
      all = joined(all, tails[base + first]);
    }
    if (end % FAN != 0) {
      all = joined(all, heads[base + end - 1]);
    }
    first = nodes_reaching(first);
    end /= FAN;
    base += nodes;
    nodes /= FAN;
  }
  ROLLED for (; first < end; ++first) { all = joined(all, own[base + first]); }
  return all;
}

// With the places of the window that are in none of its whole nodes.
COPSE_FUNCTION fold with_loose_places(fold all, const global element* elements,
                                      const global ulong* nulls, uint first, uint end) {
  const uint covered = sub_sat(end / FAN, nodes_reaching(first)) * FAN;
  const uint loose = end - first - covered;
  const uint before = (0 - first) % FAN;
#if ITEMS == 1
  ROLLED for (uint k = 0; k < loose; ++k)
#else
  COPSE_UNROLL for (uint k = 0; k < 2 * (FAN - 1); ++k) if (k < loose)
#endif
  {
    all = with_place(all, elements, nulls, first + k + (k < before ? 0 : covered));
  }
  return all;
}

COPSE_FUNCTION void write_missing(fold_plan plan, global void* results, global uchar* missing,
                                  uint row) {
  if (missing) {
    missing[row] = 1;
  }
  if (plan.result == WIDE_DECIMAL) {
    store_decimal((global ulong*)results, row, fixed_of(0, 0));
  } else {
    store_number(results, row, plan.result, is_float(plan.result) ? nan_of(plan.result) : 0);
  }
}

APART void fold_some_windows(const global element* restrict elements,
                             const global ulong* restrict nulls,
                             const global ulong* restrict nulls_before,
                             const global fold* restrict own, const global fold* restrict heads,
                             const global fold* restrict tails, const global uint2* restrict bounds,
                             const global uint* restrict rows, uint count, uint first,
                             fold_plan plan, global void* restrict results,
                             global uchar* restrict missing, global uint* news) {
  uint2 nodes = 0;
  fold middle = {0};
  ROLLED for (uint place = first; place - first < places_at(first, count); ++place) {
    const uint row = ROW_AT(rows, place);
    const uint2 window = bounds[place];
    if (nodes.x != nodes_reaching(window.x) || nodes.y != window.y / FAN) {
      nodes = (uint2)(nodes_reaching(window.x), window.y / FAN);
      middle = fold_nodes(own, heads, tails, count / FAN, nodes.x, nodes.y);
    }
    const fold all = with_loose_places(middle, elements, nulls, window.x, window.y);
    const uint values = unmarked_within(nulls, nulls_before, window.x, window.y);
    if (values >= plan.least_values) {
      write_fold(all, values, plan, results, row, news);
    } else {
      write_missing(plan, results, missing, row);
    }
  }
}

// `nulls` and `nulls_before` select the places of nulls. `missing` gets a flag for each row that
// has too few values. Any of the three may be null.
kernel void fold_windows(const global element* restrict elements,
                         const global ulong* restrict nulls,
                         const global ulong* restrict nulls_before, const global fold* restrict own,
                         const global fold* restrict heads, const global fold* restrict tails,
                         const global uint2* restrict bounds, const global uint* restrict rows,
                         const global uint* restrict tour, uint count, fold_plan plan,
                         global void* restrict results, global uchar* restrict missing,
                         global uint* news) {
  const ulong first = toured_place(tour, COPSE_ITEM * PLACES_PER_ITEM, count);
  if (first < count) {
    fold_some_windows(elements, nulls, nulls_before, own, heads, tails, bounds, rows, count,
                      (uint)first, plan, results, missing, news);
  }
}
