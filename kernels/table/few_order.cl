// Orders few rows by counting, for each, those that come before it. A launch takes one column, from
// a key's last to its first, and breaks ties by the ranks that the launch before has left.
#include <column/number_place.h>
#include <column/numbers.h>
#include <column/text.h>
#include <launch/work_group.h>

// As in few_order.cpp.
typedef struct {
  // A type is zero for strings, and for the second half of what is no pair.
  number_place halves[2];
  uint count;
  uint descending;
  // Whether the result is the row of each rank, and not the rank of each row.
  uint lists_rows;
} order_plan;

COPSE_FUNCTION ulong ordered_at(const global void* numbers, number_place from, uint row) {
  const ulong number = load_number(numbers, row * from.step + from.first, from.type);
  return is_float(from.type) ? copse_encode_half(number, from.type)
                             : number ^ (is_signed(from.type) ? 1UL << 63 : 0);
}

// Two words that compare as the elements of the two rows do.
APART ulong2 telling_words(const global void* elements, const global ulong* text,
                           const order_plan* plan, uint one, uint other) {
  if (plan->halves[0].type == 0) {
    const global ulong* offsets = elements;
    const ulong2 starts = (ulong2)(offsets[one], offsets[other]);
    const ulong2 lengths = (ulong2)(offsets[one + 1], offsets[other + 1]) - starts;
    const ulong length = one == other ? 0 : min(lengths.x, lengths.y);
    const ulong agreed = common_length(text, starts.x, text, starts.y, length);
    return agreed == length ? lengths
                            : (ulong2)(bytes_at(text, starts.x + agreed, 1),
                                       bytes_at(text, starts.y + agreed, 1));
  }
  ulong2 words = (ulong2)(0, 0);
  ROLLED for (uint k = 0; k < 2 && words.x == words.y; ++k) {
    const number_place from = k == 0 ? plan->halves[0] : plan->halves[1];
    if (from.type != 0) {
      words = (ulong2)(ordered_at(elements, from, one), ordered_at(elements, from, other));
    }
  }
  return words;
}

// A work-group for each row. Without `ranks`, ties go by row.
GROUP_KERNEL rank_few(const global void* elements, const global ulong* text,
                      const global uchar* nulls, const global uint* ranks, order_plan plan,
                      global uint* result) {
  local sum_space space;
  const uint row = get_group_id(0);
  const bool is_null = nulls && nulls[row] != 0;
  uint before = 0;
  ROLLED for (uint other = get_local_id(0); other < plan.count; other += ITEMS) {
    const bool other_is_null = nulls && nulls[other] != 0;
    ulong2 words = (ulong2)(other_is_null, is_null);
    if (!is_null && !other_is_null) {
      words = plan.descending ? telling_words(elements, text, &plan, row, other)
                              : telling_words(elements, text, &plan, other, row);
    }
    before += words.x != words.y ? words.x < words.y
              : ranks            ? ranks[other] < ranks[row]
                                 : other < row;
  }
  const uint rank = before + (uint)sum_before(&space, before);
  if (get_local_id(0) == ITEMS - 1) {
    result[plan.lists_rows ? rank : row] = plan.lists_rows ? row : rank;
  }
}
