// Changes the type of numbers by their exact values. Floats are handled as integers, since a device
// may flush denormals or have no doubles.
#include <column/numbers.h>

// As copse::detail::conversion.
typedef struct {
  uint from;
  uint to;
  uint to_bool;
  uint divides;
  ulong factors[2];
} conversion;

COPSE_FUNCTION int exponent_bias(uint type) { return type == COPSE_F32 ? 127 : 1023; }

COPSE_FUNCTION ulong end_of(uint type, bool top) {
  const ulong sign = sign_bit(type);
  if (is_float(type)) {
    return top ? nan_of(type) : sign | infinity_of(type);
  }
  return is_signed(type) ? (top ? sign - 1 : -sign) : (top ? 2 * sign - 1 : 0);
}

// Rounds towards zero, and stops at the largest magnitude.
COPSE_FUNCTION ulong times_power(ulong magnitude, int exponent, bool* lost) {
  if (magnitude == 0) {
    return 0;
  }
  if (exponent > (int)clz(magnitude) || exponent <= -64) {
    *lost = true;
    return exponent > 0 ? ULONG_MAX : 0;
  }
  if (exponent >= 0) {
    return magnitude << exponent;
  }
  *lost |= magnitude << (64 + exponent) != 0;
  return magnitude >> -exponent;
}

COPSE_FUNCTION ulong scaled(ulong magnitude, ulong factor, bool divides, bool* lost) {
  if (factor == 1) {
    return magnitude;
  }
  const bool inexact = (divides ? magnitude % factor : mul_hi(magnitude, factor)) != 0;
  *lost |= inexact;
  return divides ? magnitude / factor : inexact ? ULONG_MAX : magnitude * factor;
}

COPSE_FUNCTION ulong float_of(ulong magnitude, int exponent, uint type, bool* lost) {
  const int bias = exponent_bias(type);
  const int leading = max(exponent + 63 - (int)clz(magnitude), 1 - bias);
  if (magnitude == 0 || leading > bias) {
    *lost |= magnitude != 0;
    return magnitude == 0 ? 0 : infinity_of(type) - 1;
  }
  // The leading bit of a normal number adds the one that its exponent lacks here.
  return ((ulong)(leading + bias - 1) << mantissa_bits(type)) +
         times_power(magnitude, exponent - leading + (int)mantissa_bits(type), lost);
}

// A float without its sign is this times two to the power of `exponent`.
COPSE_FUNCTION ulong mantissa_of(ulong bits, uint type, int* exponent) {
  const int places = (int)mantissa_bits(type);
  const int field = max((int)(bits >> places), 1);
  *exponent = field - exponent_bias(type) - places;
  return bits - ((ulong)(field - 1) << places);
}

// Replaces a number by one of the new type, with none of that type between the two. Gives 1 if the
// old one is greater, -1 if it is less, or else 0.
COPSE_FUNCTION int to_neighbour(ulong* number, conversion how) {
  const bool negative =
      (is_signed(how.from) || is_float(how.from)) && (*number & sign_bit(how.from)) != 0;
  const ulong sign = negative ? sign_bit(how.to) : 0;
  ulong magnitude = negative ? -*number : *number;
  int exponent = 0;
  bool lost = false;
  if (is_float(how.from)) {
    const ulong bits = *number & (sign_bit(how.from) - 1);
    if (bits > infinity_of(how.from)) {
      *number = end_of(how.to, true);
      return is_float(how.to) ? 0 : 1;
    }
    if (bits == infinity_of(how.from) && is_float(how.to)) {
      *number = sign | infinity_of(how.to);
      return 0;
    }
    magnitude = mantissa_of(bits, how.from, &exponent);
  }
  magnitude = scaled(magnitude, how.factors[0], how.divides, &lost);
  magnitude = scaled(magnitude, how.factors[1], how.divides, &lost);
  if (is_float(how.to)) {
    *number = sign | float_of(magnitude, exponent, how.to, &lost);
  } else {
    const ulong most = negative ? -end_of(how.to, false) : how.to_bool ? 1 : end_of(how.to, true);
    magnitude = times_power(magnitude, exponent, &lost);
    lost |= magnitude > most;
    *number = negative ? -min(magnitude, most) : min(magnitude, most);
  }
  return !lost ? 0 : negative ? -1 : 1;
}

// Goes to the next number in the order of keys, unless this is the last.
COPSE_FUNCTION bool advance(ulong* number, uint type, bool up) {
  const ulong old = *number;
  const ulong sign = sign_bit(type);
  if (old == end_of(type, up)) {
    return false;
  }
  if (!is_float(type)) {
    *number = up ? old + 1 : old - 1;
  } else if (old == (up ? infinity_of(type) : nan_of(type))) {
    *number = up ? nan_of(type) : infinity_of(type);
  } else if ((old & ~sign) == 0) {
    *number = up ? 1 : sign | 1;
  } else {
    *number = (old >= sign) == up ? old - 1 : old + 1;
  }
  return true;
}

// Each part of a pair starts a half of it.
COPSE_FUNCTION uint half_type(uint first, uint second) {
  return max(bits_of(first), bits_of(second)) == 64 ? COPSE_U64 : COPSE_U32;
}

// Null `seconds` make single numbers, and others pairs. `direction` is -1, 0 or 1. A part that
// comes with its `sides` has been through `to_neighbour`'s step already.
kernel void convert_keys(const global void* firsts, conversion first,
                         const global char* first_sides, const global void* seconds,
                         conversion second, const global char* second_sides, ulong count,
                         int direction, uint strict, global void* keys, global uchar* missed) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  ulong major = load_number(firsts, i, first.from);
  ulong minor = 0;
  int side = first_sides ? first_sides[i] : to_neighbour(&major, first);
  if (seconds && side != 0) {
    minor = end_of(second.to, side > 0);
  } else if (seconds) {
    minor = load_number(seconds, i, second.from);
    side = second_sides ? second_sides[i] : to_neighbour(&minor, second);
  }
  bool found = direction != 0 || side == 0;
  if (direction != 0 && (side == direction || (side == 0 && strict)) &&
      !(seconds && advance(&minor, second.to, direction > 0))) {
    found = advance(&major, first.to, direction > 0);
    minor = seconds && found ? end_of(second.to, direction < 0) : minor;
  }
  missed[i] = !found;
  if (seconds) {
    store_number(keys, 2 * i, half_type(first.to, second.to), major);
    store_number(keys, 2 * i + 1, half_type(first.to, second.to), minor);
  } else {
    store_number(keys, i, first.to, major);
  }
}

kernel void split_pairs(const global void* pairs, ulong count, uint first, uint second,
                        global void* firsts, global void* seconds) {
  const ulong i = COPSE_ITEM;
  if (i < count) {
    store_number(firsts, i, first, load_number(pairs, 2 * i, half_type(first, second)));
    store_number(seconds, i, second, load_number(pairs, 2 * i + 1, half_type(first, second)));
  }
}

// `second` is 0 unless the keys are pairs.
kernel void flag_greater(const global void* left, const global void* right, ulong count, uint first,
                         uint second, global uchar* flags) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const uint parts = second == 0 ? 1 : 2;
  const uint width = second == 0 ? first : half_type(first, second);
  ulong a = 0;
  ulong b = 0;
  for (uint part = 0; part < parts && a == b; ++part) {
    a = copse_encode_half(load_number(left, parts * i + part, width), part == 0 ? first : second);
    b = copse_encode_half(load_number(right, parts * i + part, width), part == 0 ? first : second);
  }
  flags[i] = a > b;
}

kernel void widen_rows(const global uint* rows, ulong count, global long* wide) {
  if (COPSE_ITEM < count) {
    wide[COPSE_ITEM] = (long)(rows[COPSE_ITEM] + 1) - 1;
  }
}
