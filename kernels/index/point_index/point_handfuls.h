// Fills a long list of the nearest a handful of points at a time, for a GPU. Read after
// copse/point_index.h, with a COPSE_LISTED of at least a handful.
#define HANDFUL 8

COPSE_INLINE void order_two(COPSE_OWN(match) * low, COPSE_OWN(match) * high) {
  const bool swaps = COPSE_OWN(before)(*high, *low);
  const COPSE_OWN(match) lower = COPSE_OWN(either)(swaps, *high, *low);
  *high = COPSE_OWN(either)(swaps, *low, *high);
  *low = lower;
}

// Offers them all, in less than half the steps that they would take one by one. Batcher's odd-even
// network sorts them. Set against the end of the list in reverse, the nearer of each pair leaves a
// list that rises and then falls, which a bitonic merge puts in order.
COPSE_INLINE void offer_handful(COPSE_OWN(nearest) * found, COPSE_OWN(match) * hand) {
  COPSE_UNROLL for (int run = 1; run < HANDFUL; run *= 2) {
    COPSE_UNROLL for (int gap = HANDFUL / 2; gap != 0; gap /= 2) {
      COPSE_UNROLL for (int i = 0; i < HANDFUL; ++i) {
        if (gap <= run && (i ^ (i + gap)) < 2 * run && ((i & gap) == 0) == (gap == run)) {
          order_two(&hand[i], &hand[i + gap]);
        }
      }
    }
  }
  COPSE_UNROLL for (int i = 0; i < HANDFUL; ++i) {
    order_two(&found->kept[COPSE_LISTED - 1 - i], &hand[i]);
  }
  COPSE_UNROLL for (int gap = COPSE_LISTED / 2; gap != 0; gap /= 2) {
    COPSE_UNROLL for (int i = 0; i < COPSE_LISTED; ++i) {
      if ((i & gap) == 0) {
        order_two(&found->kept[i], &found->kept[i + gap]);
      }
    }
  }
}

// Takes positions in reach until it holds a handful, and gives their number. The work-items of a
// GPU wait for the one that looks the longest, so it gives up after two turns at marking.
COPSE_INLINE uint take_handful(COPSE_OWN(search) * own, uint* base, uint* marks, uint* positions) {
  uint held = 0;
  ROLLED for (uint turn = 0; turn < 2 && held < HANDFUL; ++turn) {
    if (*marks == 0 && own->first == own->end) {
      COPSE_OWN(advance)(own, COPSE_NEAREST);
    }
    if (*marks == 0 && own->first < own->end) {
      *marks = COPSE_OWN(mark)(own, COPSE_NEAREST, 0, base);
    }
    for (; *marks != 0 && held < HANDFUL; ++held) {
      COPSE_UNROLL for (int i = HANDFUL - 1; i > 0; --i) { positions[i] = positions[i - 1]; }
      positions[0] = *base + COPSE_OWN(take_mark)(marks);
    }
  }
  return held;
}

// As `find_nearest` in copse/point_index.h.
COPSE_INLINE void find_by_handfuls(COPSE_OWN(search) * own, copse_row left_out,
                                   COPSE_OWN(nearest) * found) {
  COPSE_OWN(fill)(found, own->limit);
  bool is_trimmed = false;
  uint base = 0;
  uint marks = 0;
  while (marks != 0 || own->first < own->end || (own->trail != 0 && own->effort < own->allowance)) {
    uint positions[HANDFUL] = {0};
    const uint held = take_handful(own, &base, &marks, positions);
    own->effort += held;
    if (held != 0) {
      COPSE_OWN(match) hand[HANDFUL];
      // All the reads start before the first branch of a root.
      COPSE_REAL points[HANDFUL][COPSE_AXES];
      copse_row rows[HANDFUL];
      COPSE_UNROLL for (uint i = 0; i < HANDFUL; ++i) {
        COPSE_OWN(read_point)(own, positions[i], points[i]);
        rows[i] = COPSE_OWN(row_at)(own, positions[i]);
      }
      COPSE_UNROLL for (uint i = 0; i < HANDFUL; ++i) {
        const COPSE_REAL length = COPSE_OWN(length_to_point)(&own->from, points[i]);
        hand[i] = COPSE_OWN(either)(i < held && rows[i] != left_out,
                                    COPSE_OWN(match_of)(length, rows[i]), own->limit);
      }
      offer_handful(found, hand);
      COPSE_OWN(set_limit)(own, COPSE_OWN(furthest)(found));
    }
    if (!is_trimmed && COPSE_OWN(row_of)(own->limit) != COPSE_NPOS) {
      COPSE_OWN(trim_trail)(own);
      is_trimmed = true;
    }
  }
}
