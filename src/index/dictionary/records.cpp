#include "index/dictionary/records.hpp"

#include <bit>

#include "algorithms/entries.hpp"
#include "algorithms/gather_text.hpp"
#include "column/words.hpp"
#include "launch/library_program.hpp"
#include "runtime/arithmetic.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

// Enough bytes for a work-item to pay for its search among the offsets.
constexpr std::size_t text_share = 32;

library_program record_kernels(const context& device) {
  return {device, {"index/dictionary/records.cl"}, {{"SHARE", text_share}}};
}

buffer buffer_from(const region& source, std::size_t count, std::size_t element_bytes) {
  buffer copy(source.owner(), element_bytes, count);
  region(copy.memory()).copy_from(source, count * element_bytes);
  return copy;
}

}  // namespace

record_layout::record_layout(std::span<const key_type> types)
    : types_(types.begin(), types.end()), fields_(types.size()) {
  const auto take = [&](std::size_t bytes) {
    return std::exchange(fixed_bytes_, fixed_bytes_ + static_cast<std::uint32_t>(bytes));
  };
  text_field* last_text = nullptr;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (is_text(types[i])) {
      if (last_text != nullptr) {
        fields_[i].text.start_at = last_text->end_at = take(sizeof(std::uint64_t));
      }
      last_text = &fields_[i].text;
      continue;
    }
    // The second part of a pair starts its second half.
    const auto stride = static_cast<std::uint32_t>(bytes_of(types[i]) / 4);
    for (const auto& [part, word] :
         {std::pair{types[i].first, 0U}, {types[i].second, stride / 2}}) {
      if (part != scalar::none) {
        fields_[i].numbers.push_back(
            {take(bytes_of(part)), static_cast<std::uint32_t>(part), word, stride});
      }
    }
  }
  has_text_ = last_text != nullptr;
  if (types.size() == 1 && !has_text_) {
    fixed_bytes_ = static_cast<std::uint32_t>(bytes_of(types[0]));
  }
}

std::size_t record_layout::word_bytes() const noexcept {
  return !has_text_ && fixed_bytes_ <= 16 && std::has_single_bit(fixed_bytes_) ? fixed_bytes_ : 0;
}

std::uint32_t record_layout::word_codec() const noexcept {
  const key_type type = types_.front();
  const bool integers = is_number(type) && !is_floating(type.first);
  return types_.size() != 1 || has_text_ || integers ? COPSE_VERBATIM : needed_codec(type);
}

std::uint32_t record_layout::encoded_form() const noexcept {
  return word_bytes() != 0 ? COPSE_VERBATIM : fixed_bytes_;
}

records record_layout::pack(std::span<const device_column> columns) const {
  const device_column& first = columns.front();
  const context& device = first.elements.owner();
  const std::size_t size = first.size;
  if (columns.size() == 1) {
    return has_text_ ? records{size, first.characters, first.elements, 0}
                     : records{size, first.elements, region(device), word_codec()};
  }

  const library_program kernels = record_kernels(device);
  const region offsets =
      has_text_ ? region::scratch(device, size + 1, sizeof(std::uint64_t)) : region(device);
  std::vector<std::size_t> text_bytes(columns.size());
  std::size_t bytes = size * fixed_bytes_;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (is_text(types_[i])) {
      kernels["make_room"](at_least(size + 1), columns[i].elements, size, fixed_bytes_,
                           fields_[i].text, offsets);
      const auto total = offsets.element<std::uint64_t>(size);
      text_bytes[i] = total - std::exchange(bytes, total);
    }
  }
  const region data = region::scratch(device, bytes, 1);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const auto& [numbers, text] = fields_[i];
    for (const number_field& field : numbers) {
      kernels["write_numbers"](at_least(size), columns[i].elements, size, field, offsets,
                               fixed_bytes_, data);
    }
    if (text.end_at != npos) {
      kernels["write_ends"](at_least(size), columns[i].elements, size, text, offsets, fixed_bytes_,
                            data);
    }
    if (text_bytes[i] != 0) {
      kernels["write_text"](at_least(divide_up(text_bytes[i], text_share)), columns[i].characters,
                            columns[i].elements, size, text, offsets, fixed_bytes_, data);
    }
  }
  return {size, data, offsets, encoded_form()};
}

column_buffers record_layout::unpack(const records& packed, std::size_t column) const {
  const context& device = packed.data.owner();
  const key_type type = types_.at(column);
  const std::size_t size = packed.size;
  if (types_.size() == 1 && has_text_) {
    return {buffer_from(packed.offsets, size + 1, sizeof(std::uint64_t)),
            buffer_from(packed.data, packed.offsets.element<std::uint64_t>(size), 1)};
  }
  if (is_text(type)) {
    stretch_list stretches(device, size);
    record_kernels(device)["locate_text"](at_least(size), packed.data, packed.offsets, fixed_bytes_,
                                          size, fields_[column].text, stretches.starts,
                                          region(stretches.offsets.memory()));
    text_buffers text = join_stretches(packed.data, std::move(stretches));
    return {std::move(text.offsets), std::move(text.characters)};
  }
  // A pair may have padding.
  buffer keys = buffer::zeroed(device, bytes_of(type), size, sharing::coarse);
  if (types_.size() == 1) {
    if (word_codec() == COPSE_VERBATIM) {
      region(keys.memory()).copy_from(packed.data, size * bytes_of(type));
    } else {
      decode({packed.data, region(device), size, bytes_of(type)}, codec_of(type),
             region(keys.memory()));
    }
    return {std::move(keys), std::nullopt};
  }
  for (const number_field& field : fields_[column].numbers) {
    record_kernels(device)["read_numbers"](at_least(size), packed.data, packed.offsets,
                                           fixed_bytes_, size, field, region(keys.memory()));
  }
  return {std::move(keys), std::nullopt};
}

}  // namespace copse::detail
