#include "algorithms/sort_text.hpp"

#include "algorithms/select.hpp"
#include "algorithms/sort.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {
namespace {

constexpr std::size_t group_bytes = 16;
constexpr std::size_t text_word_bytes = 16;
constexpr std::size_t open_flag = 1;
constexpr std::size_t opening_flag = 2;

/// As in kernels/algorithms/sort_text.cl.
struct open_strings {
  std::size_t count;
  /// Their positions in the order.
  region places;
  region group_of;
  region groups;
};

}  // namespace

void sort_by_text(const device_column& text, const region& order, bool reversed) {
  const context& device = order.owner();
  const library_program kernels(device, {"algorithms/sort_text.cl"},
                                {{"OPEN", open_flag}, {"FIRST", opening_flag}});
  const std::uint64_t flip = reversed ? ~std::uint64_t{0} : 0;
  open_strings open{text.size, region(device), region(device),
                    region::scratch(device, 1, group_bytes)};
  kernels["start_groups"](at_least(1), open.groups);
  while (open.count > 1) {
    const ndrange each = at_least(open.count);
    kernels["find_common"](each, text.characters, text.elements, order, open.places, open.group_of,
                           open.count, open.groups);
    word_entries words{region::scratch(device, open.count, text_word_bytes),
                       region::scratch(device, open.count, sizeof(row)), open.count,
                       text_word_bytes};
    kernels["form_words"](each, text.characters, text.elements, order, open.places, open.group_of,
                          open.count, open.groups, flip, words.words, words.rows);
    words = sort(std::move(words));
    const region flags = region::scratch(device, open.count, 1);
    kernels["place_sorted"](each, words.words, words.rows, open.places, open.count, flip, order,
                            flags);

    const selection left(flags, open.count, 1, open_flag);
    if (left.size() == 0) {
      return;
    }
    const selection firsts(flags, open.count, 1, opening_flag);
    const open_strings next{left.size(), region::scratch(device, left.size(), sizeof(row)),
                            region::scratch(device, left.size(), sizeof(row)),
                            region::scratch(device, firsts.size(), group_bytes)};
    kernels["regroup"](each, open.places, open.group_of, open.count, open.groups, left.marks(),
                       left.starts(), firsts.marks(), firsts.starts(), next.places, next.group_of,
                       next.groups);
    open = next;
  }
}

}  // namespace copse::detail
