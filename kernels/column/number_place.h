#ifndef COPSE_NUMBER_PLACE_H
#define COPSE_NUMBER_PLACE_H

// As in number_place.hpp. Number i of a column lies at `i * step + first`, so that it can be a half
// of a pair.
typedef struct {
  uint type;
  uint step;
  uint first;
} number_place;

#endif
