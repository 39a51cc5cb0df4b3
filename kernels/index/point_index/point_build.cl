// Builds copse/point_layout.h, a few levels in each round. A round sends a sample of the points
// down the levels that there are, and splits each node that they reach at the medians of its share.
// A point on a split goes by its row, so equal points are split evenly too.
// point_input.cl comes before this file.
#include <column/prefetch.h>
#include <copse/word.h>
#include <launch/work_group.h>

// One of `count` things for each `turn` below 2^bits, evenly spread, but with no pattern that the
// order of a grid could share.
COPSE_FUNCTION uint sampled(uint turn, uint bits, uint count) {
  const uint first = (uint)((ulong)turn * count >> bits);
  const uint end = (uint)(((ulong)turn + 1) * count >> bits);
  return first + mul_hi(copse_hash_32(turn), end - first);
}

COPSE_FUNCTION uint first_at_least(const global uint* sorted, uint count, uint wanted) {
  uint first = 0;
  for (uint end = count; first < end;) {
    const uint middle = first + (end - first) / 2;
    const bool is_below = sorted[middle] < wanted;
    first = is_below ? middle + 1 : first;
    end = is_below ? end : middle;
  }
  return first;
}

// Queries that lie far outside all start in a few corner leaves, and search the longer, the more
// squarely they face a side. The top six bits say which axis they graze, and how closely, so that
// work-items in step can get searches of a kind. The rest are a hash of the sizes of the gaps,
// which say how many points tie. For a query among the points all are 0.
COPSE_FUNCTION uint bearing_of(const global COPSE_OWN(header) * index,
                               const global COPSE_REAL* query) {
  const global COPSE_OWN(quad)* root =
      COPSE_PART(const COPSE_OWN(quad), index, boxes) + index->axes;
  uint least = COPSE_NPOS;
  uint most = 0;
  uint sum = 0;
  uint hash = 0;
  ROLLED for (uint axis = 0; axis < index->axes; ++axis) {
    const COPSE_OWN(quad) ends = root[axis];
    const COPSE_REAL gap = fmax(fmin(ends.lanes[0], ends.lanes[1]) - query[axis],
                                query[axis] - fmax(ends.lanes[2], ends.lanes[3]));
    const uint exponent = gap > 0 ? (uint)(COPSE_BITS_OF(gap) >> COPSE_BY_WIDTH(23, 52)) : 0;
    least = min(least, 4 * exponent + axis % 4);
    most = max(most, exponent);
    sum += exponent;
    hash = (hash + exponent) * 0x9E3779B1U;
  }
  return least << 30 | min(most * index->axes - sum, 15U) << 26 | hash >> 6;
}

// Takes ABREAST points down together, so that a CPU need not wait for each step.
APART void locate_share(const global COPSE_OWN(header) * restrict index,
                        const global uint* restrict split_rows,
                        const global COPSE_REAL* restrict points, uint size, uint sample_bits,
                        uint levels, uint bearing_bits, uint first, uint count,
                        global uint* restrict places, global uint* restrict rows) {
  const global COPSE_OWN(split)* splits = COPSE_PART(const COPSE_OWN(split), index, splits);
  const uint axes = index->axes;
  uint nodes[ABREAST];
  uint own_rows[ABREAST];
  COPSE_UNROLL for (uint i = 0; i < ABREAST; ++i) {
    const uint turn = first + min(i, count - 1 - first);
    nodes[i] = 1;
    own_rows[i] = rows ? sampled(turn, sample_bits, size) : turn;
  }
  ROLLED for (uint level = 0; level < levels; ++level) {
    COPSE_UNROLL for (uint i = 0; i < ABREAST; ++i) {
      const COPSE_OWN(split) cut = splits[nodes[i]];
      const COPSE_REAL coordinate = points[(ulong)own_rows[i] * axes + cut.axis % COPSE_ALL_EQUAL];
      uint side = split_rows ? coordinate > cut.value : COPSE_OWN(side_of)(cut, coordinate);
      if (coordinate == cut.value && split_rows) {
        side = own_rows[i] >= split_rows[nodes[i]];
      }
      nodes[i] = 2 * nodes[i] + side;
    }
  }
  COPSE_UNROLL for (uint i = 0; i < ABREAST; ++i) {
    if (i < count - first) {
      const uint bearing =
          bearing_bits == 0
              ? 0
              : bearing_of(index, points + (ulong)own_rows[i] * axes) >> (32 - bearing_bits);
      places[first + i] = (nodes[i] - (1U << levels)) << bearing_bits | bearing;
      if (rows) {
        rows[first + i] = own_rows[i];
      }
    }
  }
}

// For each of `count` points, which node it reaches after so many levels, counted from the left.
// Unless `rows` is null, they are a sample of the `size` points, and it gets their rows. Without
// `split_rows` they are queries, and so many bits of its bearing follow each one's place.
kernel void locate(const global COPSE_OWN(header) * restrict index,
                   const global uint* restrict split_rows, const global COPSE_REAL* restrict points,
                   uint size, uint sample_bits, uint levels, uint bearing_bits, uint count,
                   global uint* restrict places, global uint* restrict rows) {
  if (COPSE_ITEM * ABREAST < count) {
    locate_share(index, split_rows, points, size, sample_bits, levels, bearing_bits,
                 (uint)COPSE_ITEM * ABREAST, count, places, rows);
  }
}

#if ITEMS == 1
#define SAMPLE_SPACE private
#define MEET()
#else
#define SAMPLE_SPACE local
#define MEET() barrier(CLK_LOCAL_MEM_FENCE)
#endif

// The axis along which some of these points spread the most. A few of them tell that well enough,
// and most often leave out a stray point, which would draw every split to one axis.
COPSE_FUNCTION uint widest_axis(const global COPSE_OWN(header) * index,
                                const global COPSE_REAL* points, const SAMPLE_SPACE uint* rows,
                                uint count) {
  const uint step = max(count / SURVEYED, 1U);
  uint widest = COPSE_ALL_EQUAL;
  COPSE_REAL most = 0;
  COPSE_REAL scale = 1;
  ROLLED for (uint axis = 0; axis < index->axes; ++axis) {
    COPSE_REAL low = COPSE_INFINITY;
    COPSE_REAL high = -COPSE_INFINITY;
    for (uint i = step / 2; i < count; i += step) {
      const COPSE_REAL coordinate = points[(ulong)rows[i] * index->axes + axis];
      low = COPSE_LOWER(low, coordinate);
      high = COPSE_HIGHER(high, coordinate);
    }
    widest = (high - low) * scale > most ? axis : widest;
    most = COPSE_HIGHER(most, (high - low) * scale);
    if (index->metric == COPSE_GREAT_CIRCLE) {
      scale = COPSE_OWN(cosine)((low + high) * COPSE_LITERAL(0.5));
    }
  }
  return widest;
}

#define IS_BELOW(value, row, other_value, other_row) \
  (((value) < (other_value)) | (((value) == (other_value)) & ((row) < (other_row))))

#if ITEMS == 1
// Puts the median of each part of `length` at its middle, and nothing greater before it, nor less
// after it. This is Hoare's selection, with a partition that has no branch.
COPSE_FUNCTION void halve_parts(COPSE_REAL* values, uint* rows, uint count, uint length) {
  for (uint part = 0; part < count; part += length) {
    const uint middle = part + length / 2;
    for (uint first = part, last = part + length - 1; first < last;) {
      const COPSE_REAL pivot = values[middle];
      const uint pivot_row = rows[middle];
      values[middle] = values[last];
      rows[middle] = rows[last];
      uint below = first;
      ROLLED for (uint i = first; i < last; ++i) {
        const COPSE_REAL value = values[i];
        const uint row = rows[i];
        values[i] = values[below];
        rows[i] = rows[below];
        values[below] = value;
        rows[below] = row;
        below += IS_BELOW(value, row, pivot, pivot_row);
      }
      values[last] = values[below];
      rows[last] = rows[below];
      values[below] = pivot;
      rows[below] = pivot_row;
      first = below <= middle ? below + 1 : first;
      last = below >= middle ? max(below, 1U) - 1 : last;
    }
  }
}
#else
// The same by a bitonic sort of each part.
COPSE_FUNCTION void halve_parts(local COPSE_REAL* values, local uint* rows, uint count,
                                uint length) {
  ROLLED for (uint run = 2; run <= length; run *= 2) {
    ROLLED for (uint gap = run / 2; gap != 0; gap /= 2) {
      for (uint pair = get_local_id(0); pair < count / 2; pair += ITEMS) {
        const uint one = 2 * pair - (pair & (gap - 1));
        const uint other = one ^ (gap == run / 2 ? run - 1 : gap);
        const COPSE_REAL low = values[one];
        const COPSE_REAL high = values[other];
        const uint low_row = rows[one];
        const uint high_row = rows[other];
        if (IS_BELOW(high, high_row, low, low_row)) {
          values[one] = high;
          values[other] = low;
          rows[one] = high_row;
          rows[other] = low_row;
        }
      }
      MEET();
    }
  }
}
#endif

// Each work-group splits one node of the level `done`, and `levels` levels in all, by 2^bits of the
// points that have reached it. Those are the `count` members, in the order of their `places`.
GROUP_KERNEL split_nodes(global COPSE_OWN(header) * index, const global COPSE_REAL* restrict points,
                         const global uint* restrict places, const global uint* restrict members,
                         uint count, uint done, uint levels, uint bits,
                         global uint* restrict split_rows) {
  SAMPLE_SPACE COPSE_REAL values[MOST_SAMPLED];
  SAMPLE_SPACE uint rows[MOST_SAMPLED];
  SAMPLE_SPACE ushort axes[MOST_SAMPLED / 2];
  global COPSE_OWN(split)* splits = COPSE_PART(COPSE_OWN(split), index, splits);
  const uint item = get_local_id(0);
  if (COPSE_GROUP >= 1U << done) {
    return;
  }
  const uint place = (uint)COPSE_GROUP;
  const uint size = 1U << bits;
  const uint first = first_at_least(places, count, place);
  const uint reached = first_at_least(places, count, place + 1) - first;
  for (uint i = item; i < size; i += ITEMS) {
    // Any splits will do for a node that no point of the sample has reached.
    const uint member = reached == 0 ? 0 : first + sampled(i, bits, reached);
    rows[i] = members ? members[member] : member;
    if (ITEMS == 1) {
      request_line(points + (ulong)rows[i] * index->axes);
    }
  }
  MEET();
  ROLLED for (uint level = 0; level < levels; ++level) {
    const uint length = size >> level;
    for (uint part = item; part < 1U << level; part += ITEMS) {
      axes[part] = (ushort)widest_axis(index, points, rows + part * length, length);
    }
    MEET();
    for (uint i = item; i < size; i += ITEMS) {
      values[i] =
          points[(ulong)rows[i] * index->axes + axes[i >> (bits - level)] % COPSE_ALL_EQUAL];
    }
    MEET();
    halve_parts(values, rows, size, length);
    for (uint part = item; part < 1U << level; part += ITEMS) {
      const uint node = (((1U << done) + place) << level) + part;
      splits[node].value = values[part * length + length / 2];
      splits[node].axis = axes[part];
      split_rows[node] = rows[part * length + length / 2];
    }
    MEET();
  }
}

// Copies the points into the order of the `rows`, and pads them.
kernel void place_points(global COPSE_OWN(header) * index, const global COPSE_REAL* restrict points,
                         const global uint* restrict rows) {
  const ulong position = COPSE_ITEM;
  const ulong length = index->axis_quads * 4;
  const uint axes = index->axes;
  if (position >= length) {
    return;
  }
  global COPSE_REAL* coordinates = COPSE_PART(COPSE_REAL, index, coordinates);
  const uint row = rows[min(position, (ulong)index->size - 1)];
  if (ITEMS == 1) {
    request_line(points + (ulong)rows[min(position + 32, (ulong)index->size - 1)] * axes);
  }
  COPSE_PART(uint, index, rows)[position] = row;
  ROLLED for (uint axis = 0; axis < axes; ++axis) {
    coordinates[axis * length + position] = points[(ulong)row * axes + axis];
  }
}

// Writes the boxes and the least rows of one level. The leaves come first, and need the sorted
// `places` of all the points.
kernel void bound_nodes(global COPSE_OWN(header) * index, const global uint* restrict places,
                        uint level) {
  if (COPSE_ITEM >= 1U << level) {
    return;
  }
  const uint place = (uint)COPSE_ITEM;
  const uint node = (1U << level) + place;
  const uint axes = index->axes;
  const bool is_leaf = level == index->depth;
  global COPSE_OWN(quad)* boxes = COPSE_PART(COPSE_OWN(quad), index, boxes);
  global uint* least = COPSE_PART(uint, index, least_rows);
  const uint first = is_leaf ? first_at_least(places, index->size, place) : 0;
  const uint end = is_leaf ? first_at_least(places, index->size, place + 1) : 0;
  if (is_leaf) {
    COPSE_PART(uint, index, starts)[place + 1] = end;
    least[node] = first == end ? COPSE_NPOS : COPSE_PART(const uint, index, rows)[first];
  } else {
    least[node] = min(least[2 * node], least[2 * node + 1]);
  }
  ROLLED for (uint axis = 0; axis < axes; ++axis) {
    const global COPSE_REAL* coordinates =
        COPSE_PART(const COPSE_REAL, index, coordinates) + axis * index->axis_quads * 4;
    COPSE_REAL low = COPSE_INFINITY;
    COPSE_REAL high = -COPSE_INFINITY;
    ROLLED for (uint position = first; position < end; ++position) {
      low = COPSE_LOWER(low, coordinates[position]);
      high = COPSE_HIGHER(high, coordinates[position]);
    }
    if (!is_leaf) {
      const COPSE_OWN(quad) ends = boxes[(ulong)node * axes + axis];
      low = COPSE_LOWER(ends.lanes[0], ends.lanes[1]);
      high = COPSE_HIGHER(ends.lanes[2], ends.lanes[3]);
    }
    boxes[(ulong)(node / 2) * axes + axis].lanes[node % 2] = low;
    boxes[(ulong)(node / 2) * axes + axis].lanes[2 + node % 2] = high;
  }
}
