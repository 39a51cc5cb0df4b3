// The search for the nearest that hard queries get. It pays more for each node, and opens far
// fewer. Read with COPSE_EXACT_MEASURES.
//
// It goes down from the root by exact bounds, and by flats. Where many points tie, the lowest rows
// win, and those are strewn over the whole tree. So there are layers: small trees of only the
// first rows, each with several times the last one's. The table `layers` has their number, and then
// the place of each in bytes from the table. It may be null.
#include <index/point_index/point_flats.h>

// After so many leaves that can at best tie, a search starts again with the layers.
#define MOST_TIED_LEAVES 2

// The greatest sum whose root is at most the number with these bits. See `root`.
COPSE_INLINE COPSE_REAL greatest_square(COPSE_REAL_BITS bits) {
  const COPSE_REAL product = COPSE_PRODUCT(COPSE_REAL_OF(bits), COPSE_REAL_OF(bits + 1));
  const bool is_above = fma(COPSE_REAL_OF(bits), COPSE_REAL_OF(bits + 1), -product) < 0;
  return COPSE_REAL_OF(COPSE_BITS_OF(product) - (is_above ? 1 : 0));
}

// As `set_limit`, and sets `nearer_reach` too.
COPSE_INLINE void set_exact_limit(COPSE_OWN(search) * own, COPSE_OWN(match) limit) {
  COPSE_OWN(set_limit)(own, limit);
  const COPSE_REAL_BITS bits = COPSE_BITS_OF(COPSE_OWN(distance_of)(limit));
  own->nearer_reach = own->reach;
  if (COPSE_FIXED_METRIC == COPSE_EUCLIDEAN) {
    if (own->reach > 4 * COPSE_SMALL_SQUARE && own->reach < COPSE_LARGE_SQUARE) {
      own->nearer_reach = greatest_square(bits - 1);
      own->reach = greatest_square(bits);
    }
  } else if (COPSE_FIXED_METRIC != COPSE_GREAT_CIRCLE && bits != 0) {
    own->nearer_reach = COPSE_REAL_OF(bits - 1);
  }
}

// Offers the points of the leaf at hand that have a row of `least` or more. None is nearer than
// `nearest`.
COPSE_INLINE void offer_leaf(COPSE_OWN(search) * own, COPSE_REAL nearest, copse_row least,
                             COPSE_OWN(nearest) * found) {
  while (own->first < own->end) {
    uint base = 0;
    uint marks = COPSE_OWN(mark)(own, COPSE_NEAREST, found->count, &base);
    if (marks == 0) {
      continue;
    }
    do {
      const uint position = base + COPSE_OWN(take_mark)(&marks);
      const copse_row row = COPSE_OWN(row_at)(own, position);
      ++own->effort;
      if (!COPSE_OWN(before)(COPSE_OWN(match_of)(nearest, row), COPSE_OWN(furthest)(found))) {
        // The rows rise, so the rest cannot even win a tie.
        marks = 0;
        own->first = own->end;
      } else if (row >= least) {
        COPSE_REAL point[COPSE_AXES];
        COPSE_OWN(read_point)(own, position, point);
        COPSE_OWN(offer)
        (found, COPSE_OWN(match_of)(COPSE_OWN(length_to_point)(&own->from, point), row));
#if COPSE_LISTED == 1 && COPSE_LANES > 4
        // A CPU marks the rest again sooner than it offers them.
        own->first = marks != 0 ? position + 1 : own->first;
        marks = 0;
#endif
      }
    } while (marks != 0);
    set_exact_limit(own, COPSE_OWN(furthest)(found));
  }
}

// Searches `own->index` for the rows from `least` on. Gives false if it has given up, after so many
// leaves that could at best tie. `first` is a likely leaf to start in, or the root.
COPSE_INLINE bool search_tree(COPSE_OWN(search) * own, const global flat* flats, uint first,
                              copse_row least, uint patience, COPSE_OWN(nearest) * found) {
  const uint leaves = 1U << own->index->depth;
  // The siblings that are left, with their bounds.
  uint nodes[32];
  COPSE_OWN(match) bounds[32];
  uint waiting = 0;
  uint node = first;
  COPSE_OWN(match) bound = COPSE_OWN(match_of)(0, 0);
  // The way down to `first` takes one bound for each level. It is left where a sibling looks
  // better.
  const bool is_trusted = first == 1 || (flats && is_on_straight_flat(own, flats, first));
  const COPSE_OWN(match) at_first = is_trusted ? bound : bound_of(own, flats, first, least);
  ROLLED for (uint up = 31 - clz(first); up-- != 0; ++waiting) {
    nodes[waiting] = (first >> up) ^ 1;
    bounds[waiting] = bound_of(own, flats, nodes[waiting], least);
    if (COPSE_OWN(before)(bounds[waiting], at_first)) {
      node = nodes[waiting] / 2;
      break;
    }
  }
  for (bool is_open = true;; is_open = false) {
    while (is_open ? node < leaves : waiting != 0) {
      if (is_open) {
        // A node takes about twice as long here as in the plain search.
        own->effort += 2;
        const COPSE_OWN(match) left = bound_of(own, flats, 2 * node, least);
        const COPSE_OWN(match) right = bound_of(own, flats, 2 * node + 1, least);
        const bool goes_right = COPSE_OWN(before)(right, left);
        const COPSE_OWN(match) other = COPSE_OWN(either)(goes_right, left, right);
        node = 2 * node + (goes_right ? 1 : 0);
        bound = COPSE_OWN(either)(goes_right, right, left);
        nodes[waiting] = node ^ 1;
        bounds[waiting] = other;
        waiting += COPSE_OWN(before)(other, own->limit) ? 1 : 0;
      } else {
        --waiting;
        node = nodes[waiting];
        bound = bounds[waiting];
      }
      is_open = COPSE_OWN(before)(bound, own->limit);
    }
    if (!is_open || own->effort >= own->allowance) {
      return true;
    }
    const COPSE_REAL nearest = COPSE_OWN(distance_of)(bound);
    if (nearest == COPSE_OWN(distance_of)(own->limit) && COPSE_OWN(row_of)(bound) != 0 &&
        patience-- == 0) {
      return false;
    }
    COPSE_OWN(enter)(own, node, 0);
    offer_leaf(own, nearest, least, found);
  }
}

// As `find_nearest` in copse/point_index.h, with no row left out. `home` is npos, or the leaf of
// the query's foot on the flats.
COPSE_INLINE void find_thoroughly(COPSE_OWN(search) * own, search_aids aids, uint home,
                                  COPSE_OWN(nearest) * found) {
  const global COPSE_OWN(header)* whole = own->index;
  const uint layers = aids.layers ? (uint)aids.layers[0] : 0;
  // A query that meets nothing has not been started.
  const bool is_sound = own->trail != 0;
  const global flat* flats = (const global flat*)aids.flats;
  uint first = home == COPSE_NPOS ? 1 : (1U << whole->depth) + home;
  copse_row least = 0;
  // The whole tree; and if that gives up, each layer and the whole again.
  ROLLED for (uint pass = 0; pass <= layers + 1; ++pass) {
    if (pass <= 1) {
      set_exact_limit(own, COPSE_OWN(match_of)(COPSE_OWN(distance_of)(own->limit), COPSE_NPOS));
      COPSE_OWN(fill)(found, own->limit);
    }
    const bool is_whole = pass == 0 || pass > layers;
    own->index =
        is_whole ? whole : (const global COPSE_OWN(header)*)(aids.layers + aids.layers[pass] / 8);
    if (!is_sound ||
        (search_tree(own, is_whole ? flats : 0, first, least,
                     pass != 0 || layers == 0 ? COPSE_NPOS : MOST_TIED_LEAVES, found) &&
         is_whole)) {
      return;
    }
    first = 1;
    least = is_whole ? 0 : own->index->size;
  }
}
