#include "awkward text.h"

uint twice(uint value) { return 2 * value; }
