// Unsigned integers of LIMBS times 32 bits, the lowest first, for the arithmetic of decimals.
#ifndef COPSE_LIMBS_H
#define COPSE_LIMBS_H

#include <copse/portable.h>

// Enough for 38 digits times 10^38.
#define LIMBS 8

COPSE_FUNCTION int width_of(const uint* limbs) {
  int width = 0;
  ROLLED for (int k = 0; k < LIMBS; ++k) {
    width = limbs[k] != 0 ? 32 * (k + 1) - (int)clz(limbs[k]) : width;
  }
  return width;
}

RARE void multiply(uint* limbs, uint factor) {
  ulong carry = 0;
  ROLLED for (int k = 0; k < LIMBS; ++k, carry >>= 32) {
    carry += (ulong)limbs[k] * factor;
    limbs[k] = (uint)carry;
  }
}

// Tells whether there was a remainder.
RARE bool divide(uint* limbs, uint divisor) {
  ulong rest = 0;
  ROLLED for (int k = LIMBS; k-- > 0; rest %= divisor) {
    rest = rest << 32 | limbs[k];
    limbs[k] = (uint)(rest / divisor);
  }
  return rest != 0;
}

// By a power of `base`, which the limbs must hold. It rounds towards zero, and tells if it has.
RARE bool scale(uint* limbs, uint base, int exponent) {
  bool lost = false;
  ROLLED for (uint left = abs(exponent); left != 0;) {
    uint factor = 1;
    ROLLED for (; left != 0 && factor <= UINT_MAX / base; --left) { factor *= base; }
    if (exponent > 0) {
      multiply(limbs, factor);
    } else {
      lost |= divide(limbs, factor);
    }
  }
  return lost;
}

#endif
