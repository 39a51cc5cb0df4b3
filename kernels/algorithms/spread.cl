// Variances, correlations and quantiles, from exact integers. They need no `double`, nothing
// cancels, and nothing overflows on the way.
#define WORDS 6
#define EACH_WORD(k) ROLLED for (uint k = 0; k < WORDS; ++k)
#include <algorithms/long_numbers.h>

// digits * 2^exponent. The first bit of the digits is set, unless they are zero.
typedef struct {
  ulong digits;
  int exponent;
  int negative;
} real;

// As in spread.cpp.
typedef struct {
  uint type;
  // The digits after the point of a decimal.
  uint tens;
  // The words of a sum, and of a sum of squares.
  uint sum_width;
  uint square_width;
} column_form;

// Its last bit is set if any later one is, so that it rounds as the whole number does.
RARE real real_of(long_number number) {
  const bool negative = (long)number.words[WORDS - 1] < 0;
  number = negative ? long_negated(number) : number;
  real own = {0, 0, negative};
  ulong below = 0;
  EACH_WORD(k) {
    const ulong next = k == 0 ? 0 : number.words[k - 1];
    if (number.words[k] != 0) {
      const int room = (int)clz(number.words[k]);
      const fixed both = shifted(fixed_of(next, number.words[k]), room);
      own.digits = both.high | ((both.low | below) != 0);
      own.exponent = 64 * (int)k - room;
    }
    below |= next;
  }
  return own;
}

COPSE_FUNCTION real whole_real(ulong number) {
  const int room = (int)(clz(number) % 64);
  const real own = {number << room, -room, 0};
  return own;
}

COPSE_FUNCTION real times(real a, real b) {
  const fixed product = fixed_of(a.digits * b.digits, mul_hi(a.digits, b.digits));
  const int room = (long)product.high < 0 ? 0 : 1;
  const fixed both = shifted(product, room);
  const real own = {both.high | (both.low != 0), a.exponent + b.exponent + 64 - room,
                    a.negative != b.negative};
  return own;
}

RARE real over(real a, real b) {
  real own = {0, a.exponent - b.exponent + 1, a.negative != b.negative};
  ulong rest = a.digits;
  ROLLED for (bool carried = false; a.digits != 0 && (long)own.digits >= 0; --own.exponent) {
    const bool fits = carried || rest >= b.digits;
    rest -= fits ? b.digits : 0;
    own.digits = own.digits << 1 | fits;
    carried = (long)rest < 0;
    rest <<= 1;
  }
  own.digits |= rest != 0;
  return own;
}

RARE real root_of(real a) {
  const int by = a.exponent % 2 == 0 ? 64 : 63;
  const fixed square = shifted(fixed_of(a.digits, 0), by);
  real own = {0, (a.exponent - by) / 2, 0};
  ROLLED for (ulong bit = 1UL << 63; bit != 0; bit >>= 1) {
    const ulong tried = own.digits | bit;
    own.digits |= copse_less_128(square, fixed_of(tried * tried, mul_hi(tried, tried))) ? 0 : bit;
  }
  own.digits |= own.digits * own.digits != square.low;
  return own;
}

COPSE_FUNCTION int bias_of(uint type) { return type == COPSE_F32 ? 127 : 1023; }

RARE ulong rounded(real a, uint type) {
  // An exponent beyond these gives an infinity or zero, and `from_fixed` takes no larger one.
  const int lead = clamp(a.exponent + 63 + bias_of(type), -60, 2 * bias_of(type) + 1);
  const ulong sign = a.negative && a.digits != 0 ? sign_bit(type) : 0;
  return a.digits != 0 && is_boundless((uint)lead, type)
             ? infinity_of(type) | sign
             : from_fixed(shifted(fixed_of(a.digits, 0), POINT - 63), type, (uint)lead) | sign;
}

// From the product of `factors` exact numbers of a column to the value that it stands for.
RARE real unscaled(real a, column_form form, uint lead, uint factors) {
  a.exponent += is_float(form.type) ? (int)factors * ((int)lead - bias_of(form.type) - POINT) : 0;
  real power = whole_real(1);
  ROLLED for (uint k = 0; k < factors * form.tens; ++k) { power = times(power, whole_real(10)); }
  return form.tens == 0 ? a : over(a, power);
}

// n * sum(x * y) - sum(x) * sum(y).
RARE real comoment(ulong i, ulong n, const global ulong* products, uint width,
                   const global ulong* sums, uint sum_width, const global ulong* other_sums,
                   uint other_width) {
  const long_number of_sums =
      long_product(load_long(sums, i, sum_width), load_long(other_sums, i, other_width));
  return real_of(long_sum(long_product(lengthened(fixed_of(n, 0)), load_long(products, i, width)),
                          long_negated(of_sums)));
}

// Sums that were rescaled can leave it just below zero.
COPSE_FUNCTION real moment(ulong i, ulong n, column_form form, const global ulong* sums,
                           const global ulong* squares) {
  const real own =
      comoment(i, n, squares, form.square_width, sums, form.sum_width, sums, form.sum_width);
  return own.negative ? whole_real(0) : own;
}

// Variances, or their `roots`. With `products` it gives correlations, and reads the other column.
kernel void finish_moments(const global ulong* counts, uint groups, ulong ddof, uint roots,
                           column_form form, const global uint* leads, const global ulong* sums,
                           const global ulong* squares, column_form other_form,
                           const global uint* other_leads, const global ulong* other_sums,
                           const global ulong* other_squares, const global ulong* products,
                           uint product_width, uint result, global void* results,
                           global uchar* undefined) {
  const ulong i = COPSE_ITEM;
  if (i >= groups) {
    return;
  }
  const ulong n = counts[i];
  const uint lead = leads ? leads[i] : 0;
  ulong answer = nan_of(result);
  undefined[i] = n <= ddof;
  if (n > ddof && !(leads && is_boundless(lead, form.type)) &&
      !(other_leads && is_boundless(other_leads[i], other_form.type))) {
    real own = moment(i, n, form, sums, squares);
    if (products) {
      own = root_of(times(own, moment(i, n, other_form, other_sums, other_squares)));
      const real shared = comoment(i, n, products, product_width, sums, form.sum_width, other_sums,
                                   other_form.sum_width);
      answer = own.digits == 0 ? answer : rounded(over(shared, own), result);
    } else {
      own = unscaled(over(own, times(whole_real(n), whole_real(n - ddof))), form, lead, 2);
      answer = rounded(roots ? root_of(own) : own, result);
    }
  }
  store_number(results, i, result, answer);
}

// The bits after the point of a weight.
#define WEIGHT_BITS 126

COPSE_FUNCTION uint first_of(const global uint* codes, uint count, ulong code) {
  uint first = 0;
  ROLLED for (uint end = count; first < end;) {
    const uint middle = first + (end - first) / 2;
    first = codes[middle] < code ? middle + 1 : first;
    end = codes[middle] < code ? end : middle;
  }
  return first;
}

// `low` and `high` are two values in order, and `weight` that of the second.
RARE ulong between(fixed low, fixed high, fixed weight, column_form form, uint result) {
  uint lead = 0;
  if (is_float(form.type)) {
    lead = max(lead_of(low.low, form.type), lead_of(high.low, form.type));
    low = to_fixed(low.low, form.type, lead);
    high = to_fixed(high.low, form.type, lead);
    if (is_boundless(lead, form.type)) {
      return from_fixed(copse_minus_128(low, negated(high)), form.type, lead);
    }
  }
  const fixed one = shifted(fixed_of(1, 0), WEIGHT_BITS);
  const long_number sum =
      long_sum(long_product(lengthened(low), lengthened(copse_minus_128(one, weight))),
               long_product(lengthened(high), lengthened(weight)));
  if (!is_float(result)) {
    return long_shifted(long_sum(sum, lengthened(shifted(one, -1))), WEIGHT_BITS).words[0];
  }
  real own = real_of(sum);
  own.exponent -= WEIGHT_BITS;
  return rounded(unscaled(own, form, lead, 1), result);
}

// The `rows` are in the order of their `codes`, and then of their numbers, with NaN last. `share`
// is a double from 0 to 1.
kernel void pick_quantiles(const global uint* codes, const global uint* rows, uint count,
                           uint groups, const global void* numbers, column_form form, ulong share,
                           uint result, global void* results, global uchar* undefined) {
  const ulong i = COPSE_ITEM;
  if (i >= groups) {
    return;
  }
  const uint first = first_of(codes, count, i);
  const uint size = first_of(codes, count, i + 1) - first;
  ulong answer = is_float(result) ? nan_of(result) : 0;
  undefined[i] = size == 0;
  if (size != 0 && !(is_float(form.type) &&
                     is_nan(load_number(numbers, rows[first + size - 1], form.type), form.type))) {
    // The place is rounded to a double, so that a tenth of ten is one.
    uint lead = lead_of(share, COPSE_F64);
    const long_number exact = long_product(lengthened(to_fixed(share, COPSE_F64, lead)),
                                           lengthened(fixed_of(size - 1, 0)));
    const ulong place = from_fixed(fixed_of(exact.words[0], exact.words[1]), COPSE_F64, lead);
    lead = lead_of(place, COPSE_F64);
    const fixed digits = to_fixed(place, COPSE_F64, lead);
    const uint below = first + (uint)shifted(digits, (int)(lead - WHOLE_LEAD)).low;
    fixed weight = shifted(digits, (int)(lead - WHOLE_LEAD) + WEIGHT_BITS);
    weight.high &= (1UL << (WEIGHT_BITS - 64)) - 1;
    const uint above = below + ((weight.low | weight.high) != 0);
    answer = between(load_element(numbers, rows[below], form.type),
                     load_element(numbers, rows[above], form.type), weight, form, result);
  }
  store_number(results, i, result, answer);
}
