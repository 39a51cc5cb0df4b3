#include "algorithms/gather_text.hpp"

#include <algorithm>
#include <vector>

#include <launch/shares.h>
#include <copse/gather.hpp>

#include "algorithms/scan.hpp"
#include "column/checks.hpp"
#include "launch/library_program.hpp"
#include "launch/stretches.hpp"
#include "runtime/arithmetic.hpp"

namespace copse::detail {
namespace {

library_program text_kernels(const context& device) {
  return {device, {"algorithms/gather_text.cl"}};
}

// With longer strings, the work-items that copy one each would wait long for each other.
constexpr std::size_t most_short_bytes = 128;

/// Some rows of strings, measured by kernels/algorithms/short_text.cl.
class measured_text {
 public:
  /// Null `rows` are the first ones. Blocks.
  measured_text(device_column text, region rows, std::size_t count)
      : text_(std::move(text)),
        rows_(std::move(rows)),
        kernels_(rows_.owner(), {"algorithms/short_text.cl"}),
        all_(rows_.owner(), count),
        measures_(region::scratch(rows_.owner(), all_.groups(), sizeof(measure))) {
    kernels_["measure_text"](all_.range(rows_.owner()), text_.elements, text_.characters,
                             text_.size, rows_, all_, measures_);
    std::vector<measure> each(all_.groups());
    measures_.download(each.data(), each.size() * sizeof(measure));
    for (const measure& one : each) {
      whole_ = {whole_.bytes + one.bytes, std::max(whole_.longest, one.longest)};
    }
  }

  [[nodiscard]] std::size_t longest() const { return whole_.longest; }
  /// The kernel's sums and the driver need some local memory too.
  [[nodiscard]] bool is_short() const {
    return longest() <= most_short_bytes &&
           staged_size() * sizeof(std::uint32_t) <= rows_.owner().device().local_memory / 4 * 3;
  }

  /// For at least one row, if they are short.
  [[nodiscard]] text_buffers copy() const {
    const context& device = rows_.owner();
    text_buffers made{{device, 1, whole_.bytes},
                      {device, sizeof(std::uint64_t), std::size_t{all_.count} + 1}};
    kernels_["copy_text"](all_.range(device), text_.elements, text_.characters, text_.size, rows_,
                          all_, measures_, local<std::uint32_t>(staged_size()),
                          static_cast<std::uint32_t>(staged_size()), region(made.offsets.memory()),
                          region(made.characters.memory()));
    return made;
  }

 private:
  struct measure {
    std::uint64_t bytes;
    std::uint64_t longest;
  };

  [[nodiscard]] std::size_t staged_size() const {
    return divide_up(group_items(rows_.owner().device()) * longest() + 24, sizeof(std::uint32_t));
  }

  device_column text_;
  region rows_;
  library_program kernels_;
  stretches all_;
  region measures_;
  measure whole_{};
};

}  // namespace

std::size_t longest_string(const device_column& text) {
  return measured_text(text, region(text.elements.owner()), text.size).longest();
}

text_buffers from_inline_strings(const region& strings, std::size_t count) {
  const region none(strings.owner());
  return measured_text({{scalar::text}, count, none, strings}, none, count).copy();
}

text_buffers join_stretches(const region& characters, stretch_list stretches,
                            std::string_view fallback) {
  const context& device = characters.owner();
  const std::size_t count = stretches.offsets.size() - 1;
  const region offsets(stretches.offsets.memory());
  const std::size_t bytes = scan_with_total(offsets, count);
  buffer joined(device, 1, bytes);
  text_kernels(device)["join_stretches"](
      at_least(divide_up(bytes, COPSE_TEXT_SHARE * sizeof(std::uint64_t))), characters,
      region::of(device, {fallback.data(), nullptr, fallback.size()}, 1), stretches.starts, offsets,
      count, bytes, region(joined.memory()));
  return {std::move(joined), std::move(stretches.offsets)};
}

text_buffers gather_text(const device_column& text, const region& rows, std::size_t count,
                         std::string_view fallback) {
  if (fallback.empty() && count != 0 && count <= most_short_text_rows) {
    if (const measured_text measured(text, rows, count); measured.is_short()) {
      return measured.copy();
    }
  }
  stretch_list stretches(rows.owner(), count);
  text_kernels(rows.owner())["measure_strings"](at_least(count), text.elements, text.size, rows,
                                                count, fallback.size(), stretches.starts,
                                                region(stretches.offsets.memory()));
  return join_stretches(text.characters, std::move(stretches), fallback);
}

text_buffers without_padding(const device_column& text) {
  const context& device = text.elements.owner();
  stretch_list stretches(device, text.size);
  library_program(device, {"algorithms/padding.cl"})["measure_unpadded"](
      at_least(text.size), text.characters, text.elements, text.size, stretches.starts,
      region(stretches.offsets.memory()));
  return join_stretches(text.characters, std::move(stretches));
}

text_buffers gather_strings(const context& device, const typed_column& text,
                            const typed_column& rows, std::string_view fallback) {
  check_column(text, {scalar::text}, "values");
  check_column(rows, key_type_of<row>(), "rows");
  return gather_text(on_device(device, text), on_device(device, rows).elements, rows.size,
                     fallback);
}

}  // namespace copse::detail
