// Rows, and the numbers of the queries.
#ifndef COPSE_QUERY_H
#define COPSE_QUERY_H

#include <copse/portable.h>

typedef copse_u32 copse_row;
#define COPSE_NPOS 0xFFFFFFFFU

// As copse::detail::query. A layout answers COPSE_CONTAINS as it does COPSE_FIND.
#define COPSE_FIND 0U
#define COPSE_CONTAINS 1U
#define COPSE_FLOOR 2U
#define COPSE_CEILING 3U
#define COPSE_LOWER_BOUND 4U
#define COPSE_UPPER_BOUND 5U
#define COPSE_COUNT 6U

#endif
