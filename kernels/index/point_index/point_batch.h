// How the kernels of a point_index share out a batch, and write its answers.
#include <column/prefetch.h>
#include <copse/point_index.h>

// A batch that is worth it comes in the order of the leaves where its searches start, so that
// neighbouring work-items read the same nodes. Otherwise `order` and `homes` are null.
typedef struct {
  const global COPSE_REAL* queries;
  const global uint* order;
  const global uint* homes;
  uint count;
} point_batch;

// Takes the query in this turn of the batch, and gives its number.
COPSE_INLINE uint read_query(point_batch batch, uint turn, COPSE_REAL* query, uint* home) {
  const uint number = batch.order ? batch.order[turn] : turn;
  *home = batch.order ? batch.homes[turn] : COPSE_NPOS;
  COPSE_EACH_AXIS() { query[axis] = batch.queries[(ulong)number * COPSE_AXES + axis]; }
  return number;
}

// The number of a query that a CPU will soon get to, and has now asked its memory for.
COPSE_INLINE uint request_query(point_batch batch, uint turn) {
  const uint soon = min(turn + 4, batch.count - 1);
  const uint number = batch.order ? batch.order[soon] : soon;
  request_line(batch.queries + (ulong)number * COPSE_AXES);
  return number;
}

// Each work-item has SHARE turns in a row.
#define FOR_OWN_TURNS(item, turns)                                                          \
  for (uint turn = (uint)min((item)*SHARE, (ulong)(turns)), end = min(turn + SHARE, turns); \
       turn < end; ++turn)
