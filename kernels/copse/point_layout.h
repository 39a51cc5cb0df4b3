// The layout of a point_index. Read as point_numbers.h is.
//
// It is a full binary tree: the root is node 1, and node n has the children 2n and 2n + 1. Each
// inner node splits its points near the median of their widest axis, so the leaves are about equal
// in size wherever the points lie. The parts are found by their offsets from the header.
#include <copse/point_numbers.h>

// A search reads up to so many coordinates past the last, which repeat it.
#define COPSE_POINT_PADDING 32U
// A split's mark that its points seem to be all the same.
#define COPSE_ALL_EQUAL 0x100U

// What a GPU reads at once.
typedef struct __attribute__((aligned(16))) {
  COPSE_REAL lanes[4];
} COPSE_OWN(quad);

// No point on the left is above the value on that axis, and none on the right is below.
typedef struct __attribute__((aligned(2 * sizeof(COPSE_REAL)))) {
  COPSE_REAL value;
  copse_u32 axis;
} COPSE_OWN(split);

typedef struct {
  copse_u32 size;
  // The leaves are the nodes from 2^depth on. It is at least 1.
  copse_u32 depth;
  copse_u32 axes;
  copse_u32 metric;
  copse_u64 wraps;
  // The coordinates go by axis and then by position, with so many quads for each axis.
  copse_u64 axis_quads;
  copse_u64 coordinates_at;
  // By position. Within a leaf, they rise.
  copse_u64 rows_at;
  // The first position of each leaf, and then the size.
  copse_u64 starts_at;
  // For each inner node.
  copse_u64 splits_at;
  // For each inner node and axis, a quad: the low ends of its children, and then their high ends.
  // Those of an empty child are infinite, and reversed.
  copse_u64 boxes_at;
  // For each node, its lowest row or npos. By these a search skips points that only tie.
  copse_u64 least_rows_at;
  // Infinite for an axis that does not wrap.
  COPSE_REAL periods[COPSE_MOST_AXES];
} COPSE_OWN(header);

#define COPSE_PART(type, index, part) \
  ((COPSE_GLOBAL type*)((const COPSE_GLOBAL char*)(index) + (index)->part##_at))

// The child on a query's side of a split. Among equal points, the lowest rows are on the left.
COPSE_INLINE copse_u32 COPSE_OWN(side_of)(COPSE_OWN(split) cut, COPSE_REAL coordinate) {
  return (copse_u32)(coordinate > cut.value) & (copse_u32)(cut.axis < COPSE_ALL_EQUAL);
}
