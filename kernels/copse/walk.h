// A tree's `answer`, from its `walk`: a search that `start_walk` begins and `step` takes one node
// further, until it is `at` null and has its `row`. Part of each layout that includes it.

COPSE_FUNCTION copse_u32 COPSE_OWN(answer)(const COPSE_GLOBAL COPSE_OWN(header) * index,
                                           copse_u32 query, COPSE_WORD key) {
  COPSE_OWN(walk) walk = COPSE_OWN(start_walk)(index, query, key);
  while (walk.at) {
    COPSE_OWN(step)(index, query, &walk);
  }
  return walk.row;
}
