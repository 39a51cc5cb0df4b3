// Bounds for the nodes whose points lie near a line or a plane. A box fits those badly if they are
// slanted: its corners stick out towards a query, which then has to open all the nodes around.
// Read after copse/point_index.h. FLAT_BYTES is the room that the host gives each flat, or 0 if the
// index has none.

// Far more than rounding takes from a term that need not be tight.
#define AMPLE COPSE_LITERAL(0x1p-10)

typedef struct __attribute__((aligned(16))) {
  // No point of the node lies further from the flat, with all rounding. It is the high 32 bits of
  // a number, and infinite if the node has no flat.
  uint thickness;
  COPSE_REAL origin[COPSE_AXES];
  // Of length 1, at right angles. A line has zeros for the second.
  COPSE_REAL directions[2][COPSE_AXES];
} flat;

#if FLAT_BYTES != 0
// This does not compile if the host has another size.
typedef char flat_fills_its_room[sizeof(flat) == FLAT_BYTES ? 1 : -1];
#endif

COPSE_INLINE COPSE_REAL thickness_of(const global flat* near) {
  return COPSE_REAL_OF((COPSE_REAL_BITS)near->thickness << (COPSE_BITS - 32));
}

// A query's foot is taken on the flats above it down to this level, where they are still long
// enough to have an exact direction.
#define FOOT_LEVEL 6U

// Whether a foot that lies in this leaf is near the nearest points, as it need not be on a curve.
COPSE_INLINE bool is_on_straight_flat(const COPSE_OWN(search) * own, const global flat* flats,
                                      uint leaf) {
  const uint node = leaf >> (own->index->depth - min(own->index->depth, FOOT_LEVEL));
  const COPSE_OWN(box) bounds = COPSE_OWN(box_of)(own, node / 2, node % 2);
  COPSE_REAL size = 0;
  COPSE_EACH_AXIS() { size += bounds.high[axis] - bounds.low[axis]; }
  return 512 * thickness_of(flats + node) < size;
}

// The way from a flat's origin to a place: first `along` the flat, and then straight off it.
typedef struct {
  COPSE_REAL along[COPSE_AXES];
  COPSE_REAL off[COPSE_AXES];
  COPSE_REAL off_square;
  // At least the length of `along`.
  COPSE_REAL span;
} flat_way;

COPSE_INLINE flat_way way_to(const flat* near, const COPSE_REAL* place) {
  COPSE_REAL first = 0;
  COPSE_REAL second = 0;
  COPSE_EACH_AXIS() {
    first += (place[axis] - near->origin[axis]) * near->directions[0][axis];
    second += (place[axis] - near->origin[axis]) * near->directions[1][axis];
  }
  flat_way way;
  way.off_square = 0;
  way.span = fabs(first) + fabs(second);
  COPSE_EACH_AXIS() {
    way.along[axis] = first * near->directions[0][axis] + second * near->directions[1][axis];
    way.off[axis] = (place[axis] - near->origin[axis]) - way.along[axis];
    way.off_square += way.off[axis] * way.off[axis];
  }
  return way;
}

// No point of the node has a smaller sum of squares, as rounded. By Pythagoras, that sum has a part
// off the flat, and a part from the query's foot on the flat to the box. An error of the foot lies
// along the flat, so it does not count in the first part, which alone must be tight.
COPSE_INLINE COPSE_REAL square_to_flat(const COPSE_OWN(probe) * from, const global flat* stored,
                                       const COPSE_OWN(box) * bounds) {
  const flat near = *stored;
  const flat_way way = way_to(&near, from->at);
  const COPSE_REAL off = sqrt(way.off_square);
  const COPSE_REAL slack = thickness_of(stored) + COPSE_DOUBT(from) * way.span;
  COPSE_REAL along_square = 0;
  COPSE_EACH_AXIS() {
    const COPSE_REAL below = (bounds->low[axis] - near.origin[axis]) - way.along[axis];
    const COPSE_REAL above = way.along[axis] - (bounds->high[axis] - near.origin[axis]);
    const COPSE_REAL outside = COPSE_HIGHER(below, above) - (slack + COPSE_DOUBT(from) * off);
    const COPSE_REAL gap = COPSE_HIGHER((COPSE_REAL)0, outside);
    along_square += gap * gap;
  }
  const COPSE_REAL off_square = way.off_square - 2 * slack * off;
  return (COPSE_HIGHER((COPSE_REAL)0, off_square) + along_square * (1 - AMPLE)) *
         (1 - COPSE_DOUBT(from));
}

// No point of the node with a row of `least` or more comes before this. The row is 0 if the bound
// is that of a flat, with which no point ties but by chance. `flats` may be null.
COPSE_INLINE COPSE_OWN(match)
    bound_of(const COPSE_OWN(search) * own, const global flat* flats, uint node, copse_row least) {
  const COPSE_OWN(box) bounds = COPSE_OWN(box_of)(own, node / 2, node % 2);
#if FLAT_BYTES != 0
  if (flats && thickness_of(flats + node) < COPSE_INFINITY) {
    const COPSE_REAL square = square_to_flat(&own->from, flats + node, &bounds);
    if (square > COPSE_OWN(measure)(&own->from, COPSE_OWN(to_box)(&own->from, &bounds)) &&
        square > COPSE_SMALL_SQUARE && square < COPSE_LARGE_SQUARE) {
      return COPSE_OWN(match_of)(COPSE_OWN(root)(square), 0);
    }
  }
#endif
  return COPSE_OWN(match_of)(COPSE_OWN(length_to_box)(&own->from, &bounds),
                             max(COPSE_PART(const copse_row, own->index, least_rows)[node], least));
}
