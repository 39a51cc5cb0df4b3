// How the kernels of a point_index share out a batch, and write its answers.
#include <column/prefetch.h>
#include <copse/point_index.h>

// A batch that is worth it comes in the order of the leaves where its searches start, so that
// neighbouring work-items read the same nodes. Otherwise `order` and `homes` are null. Without
// `queries`, it is all of the index's own points, which lie in that order already.
typedef struct {
  const global COPSE_REAL* queries;
  const global uint* order;
  const global uint* homes;
  // So many low bits of each of those are not part of its leaf.
  uint bearing_bits;
  uint count;
  // Without an `order`, the numbers of its queries lie so far apart.
  uint step;
} point_batch;

COPSE_INLINE uint number_in_turn(const global COPSE_OWN(header) * index, point_batch batch,
                                 uint turn) {
  const global uint* order = batch.queries ? batch.order : COPSE_PART(const uint, index, rows);
  return order ? order[turn] : turn * batch.step;
}

// Takes the query in this turn of the batch, and gives its number.
COPSE_INLINE uint read_query(const global COPSE_OWN(header) * index, point_batch batch, uint turn,
                             COPSE_REAL* query, uint* home) {
  const uint number = number_in_turn(index, batch, turn);
  const global COPSE_REAL* first = batch.queries
                                       ? batch.queries + (ulong)number * COPSE_AXES
                                       : COPSE_PART(const COPSE_REAL, index, coordinates) + turn;
  const ulong step = batch.queries ? 1 : index->axis_quads * 4;
  *home = batch.homes ? batch.homes[turn] >> batch.bearing_bits : COPSE_NPOS;
  COPSE_EACH_AXIS() { query[axis] = first[axis * step]; }
  return number;
}

// The number of a query that a CPU will soon get to, and has now asked its memory for.
COPSE_INLINE uint request_query(const global COPSE_OWN(header) * index, point_batch batch,
                                uint turn) {
  const uint number = number_in_turn(index, batch, min(turn + 4, batch.count - 1));
  if (batch.queries) {
    request_line(batch.queries + (ulong)number * COPSE_AXES);
  }
  return number;
}

// Each work-item has SHARE turns in a row.
#define FOR_OWN_TURNS(item, turns)                                                          \
  for (uint turn = (uint)min((item)*SHARE, (ulong)(turns)), end = min(turn + SHARE, turns); \
       turn < end; ++turn)
