// A count that many work-items add to. Work-groups spread over several cache lines, which the host
// sums, so that they seldom wait for each other.
#ifndef COPSE_TALLY_H
#define COPSE_TALLY_H

#define COPSE_TALLY_LINES 64
#define COPSE_TALLY_STRIDE 16

#define COPSE_TALLY(counters) \
  atomic_inc((counters) + get_group_id(0) % COPSE_TALLY_LINES * COPSE_TALLY_STRIDE)

#endif
