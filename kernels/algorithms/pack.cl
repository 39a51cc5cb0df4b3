// Puts the columns of a key side by side in words, whose order is that of the key.
#include <column/number_place.h>
#include <column/numbers.h>

// As in word_packer.cpp.
typedef struct {
  number_place from;
  number_place to;
  uint bits;
  uint shift;
  // Whether the word has fields already.
  uint joins;
  // Without numbers, the field is this for a null, and the opposite bit for any other.
  uint null_flag;
} field;

kernel void pack_field(const global void* numbers, const global uchar* nulls, ulong count,
                       field own, global void* words) {
  const ulong i = COPSE_ITEM;
  if (i >= count) {
    return;
  }
  const bool null = nulls && nulls[i] != 0;
  ulong value = null == (own.null_flag != 0);
  if (numbers) {
    const uint type = own.from.type;
    const ulong number = load_number(numbers, i * own.from.step + own.from.first, type);
    value = null             ? 0
            : is_float(type) ? copse_encode_half(number, type)
                             : number ^ (is_signed(type) ? sign_bit(type) : 0);
  }
  const ulong at = i * own.to.step + own.to.first;
  store_number(words, at, own.to.type,
               (value & ~0UL >> (64 - own.bits)) << own.shift |
                   (own.joins ? load_number(words, at, own.to.type) : 0));
}
