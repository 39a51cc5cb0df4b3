// Numbers whose type is known only at run time. In a ulong, an integer has its value and a float
// its bits. Kernels take the argument `type`, which a program for long columns fixes.
#ifndef COPSE_NUMBERS_H
#define COPSE_NUMBERS_H

#include <copse/codec.h>

#ifdef FIXED_TYPE
#define TYPE FIXED_TYPE
#else
#define TYPE type
#endif

COPSE_FUNCTION bool is_float(uint type) { return type == COPSE_F32 || type == COPSE_F64; }

COPSE_FUNCTION bool is_signed(uint type) {
  return type == COPSE_I8 || type == COPSE_I16 || type == COPSE_I32 || type == COPSE_I64;
}

COPSE_FUNCTION uint bits_of(uint type) {
  return type < COPSE_U64 ? 32 : type < COPSE_U8 ? 64 : type < COPSE_U16 ? 8 : 16;
}

COPSE_FUNCTION ulong load_number(const global void* numbers, ulong i, uint type) {
  switch (type) {
    case COPSE_U8:
      return ((const global uchar*)numbers)[i];
    case COPSE_I8:
      return (ulong)((const global char*)numbers)[i];
    case COPSE_U16:
      return ((const global ushort*)numbers)[i];
    case COPSE_I16:
      return (ulong)((const global short*)numbers)[i];
    case COPSE_U32:
    case COPSE_F32:
      return ((const global uint*)numbers)[i];
    case COPSE_I32:
      return (ulong)((const global int*)numbers)[i];
    default:
      return ((const global ulong*)numbers)[i];
  }
}

COPSE_FUNCTION void store_number(global void* numbers, ulong i, uint type, ulong number) {
  if (bits_of(type) == 64) {
    ((global ulong*)numbers)[i] = number;
  } else if (bits_of(type) == 32) {
    ((global uint*)numbers)[i] = (uint)number;
  } else if (bits_of(type) == 16) {
    ((global ushort*)numbers)[i] = (ushort)number;
  } else {
    ((global uchar*)numbers)[i] = (uchar)number;
  }
}

COPSE_FUNCTION uint mantissa_bits(uint type) { return type == COPSE_F32 ? 23 : 52; }

COPSE_FUNCTION ulong sign_bit(uint type) { return 1UL << (bits_of(type) - 1); }

COPSE_FUNCTION ulong infinity_of(uint type) {
  return sign_bit(type) - (1UL << mantissa_bits(type));
}

COPSE_FUNCTION ulong nan_of(uint type) {
  return infinity_of(type) | 1UL << (mantissa_bits(type) - 1);
}

COPSE_FUNCTION bool is_nan(ulong number, uint type) {
  return (number & (sign_bit(type) - 1)) > infinity_of(type);
}

#endif
