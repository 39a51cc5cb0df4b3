// Arrow's views of strings.
#include <copse/portable.h>

// A view's bytes follow its length, or if they are more than 12, lie in `held` at its last word. A
// null has no bytes by its offsets.
kernel void expand_views(const global uint* views, const global uchar* held,
                         const global ulong* offsets, ulong count, global uchar* characters) {
  if (COPSE_ITEM >= count) {
    return;
  }
  const global uint* view = views + 4 * COPSE_ITEM;
  const ulong start = offsets[COPSE_ITEM];
  const uint length = (uint)(offsets[COPSE_ITEM + 1] - start);
  const global uchar* from = length > 12 ? held + view[3] : (const global uchar*)(view + 1);
  for (uint i = 0; i < length; ++i) {
    characters[start + i] = from[i];
  }
}
