// What the kernels that work row by row are told. The host reads this too.
#ifndef COPSE_ROW_STEPS_H
#define COPSE_ROW_STEPS_H

#include <copse/portable.h>

// The rows of a work-item. On a CPU, so many make each loop worth its start, and stay in the first
// cache. On a GPU, so many loads in flight keep its memory busy.
#define COPSE_ROW_SHARE(items) ((items) == 1 ? 512U : 4U)
// The same for kernels whose row alone keeps a GPU's work-item busy.
#define COPSE_LONG_ROW_SHARE(items) ((items) == 1 ? 512U : 1U)

// What is done with a row's left and right operand.
enum copse_step {
  COPSE_ADD,
  COPSE_SUBTRACT,
  COPSE_MULTIPLY,
  // Towards zero.
  COPSE_DIVIDE,
  COPSE_FLOOR_DIVIDE,
  // With the sign of the right.
  COPSE_REMAINDER,
  // The left less that remainder.
  COPSE_ROUND_DOWN,
  // To the nearest, and the even one of two. Only among wide steps.
  COPSE_ROUNDED_DIVIDE,
  COPSE_AND,
  COPSE_OR,
  COPSE_EXCLUSIVE_OR,
  // The left and not the right. Only for flags.
  COPSE_AND_NOT,
  COPSE_ABSOLUTE,
  // The left, plus the right times the row.
  COPSE_RAMP,
  // The left where the mask is not zero, and else the right.
  COPSE_CHOOSE,
  COPSE_COMPARE,
  // From floats to integers, towards zero.
  COPSE_TRUNCATE,
  // Among wide steps: the left over the right, which is a double; or times it, to the nearest.
  COPSE_TO_FLOAT,
  COPSE_FROM_FLOAT
};

// Bits of a launch's faults.
#define COPSE_OVERFLOWED 1U
#define COPSE_DIVIDED_BY_ZERO 2U

// In place of the outcomes of a comparison of strings.
#define COPSE_IS_PREFIX 8U

// Numbers of 128 bits have their low half first here.
typedef struct {
  // The position of the first row in its buffer.
  copse_u64 first;
  // Every row's element, if there is no buffer.
  copse_u64 every[2];
  // Wide steps multiply the operand by this first.
  copse_u64 factor[2];
  copse_u32 type;
  copse_u32 wide;
} operand_form;

typedef struct {
  // A result outside of these has overflowed.
  copse_u64 least[2];
  copse_u64 most[2];
  copse_u32 step;
  // Whether it computes with floats.
  copse_u32 real;
  // Those of a comparison, as in copse::detail::relation.
  copse_u32 outcomes;
  // Of the results.
  copse_u32 type;
  copse_u32 wide;
  copse_u32 padding;
} step_form;

#endif
