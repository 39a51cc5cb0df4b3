// How much a work-item takes, in the kernels that are built together. The host reads this too.
#ifndef COPSE_SHARES_H
#define COPSE_SHARES_H

// Numbers of a scan. Either way, a tile takes at most 18 KiB of local memory.
#define COPSE_SCAN_SHARE(items) ((items) == 1 ? 512U : 8U)
// Words of strings: a whole sector of a GPU's memory, for one search among the offsets.
#define COPSE_TEXT_SHARE 4U
// Columns that one kernel moves at once. With their targets, these fit any device's arguments.
#define COPSE_MOST_MOVED 6U

#endif
