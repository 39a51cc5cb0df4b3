#include "algorithms/word_packer.hpp"

#include <copse/select.hpp>

#include "algorithms/masks.hpp"
#include "algorithms/transfer.hpp"
#include "column/device_column.hpp"
#include "column/number_place.hpp"
#include "launch/library_program.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

/// As in kernels/algorithms/pack.cl.
struct packed_field {
  number_place from;
  number_place to;
  std::uint32_t bits;
  std::uint32_t shift;
  std::uint32_t joins;
  std::uint32_t null_flag;
};

unsigned bits_in(scalar part) { return static_cast<unsigned>(8 * bytes_of(part)); }

}  // namespace

void word_packer::add(const shared_column& elements, const row_mask& blanked, unsigned bits) {
  const auto [first, second] = elements.type;
  fields_.push_back({elements, blanked,
                     is_text(elements.type) ? 0
                     : bits != 0            ? bits
                                            : bits_in(first)});
  if (second != scalar::none) {
    fields_.push_back({elements, blanked, bits_in(second), true});
  }
}

void word_packer::add_flag(const row_mask& nulls, bool of_null) {
  fields_.push_back({std::nullopt, nulls, 1, false, of_null});
}

void word_packer::write(const word& own, const shared_column& target) const {
  const kernel pack = library_program(device_, {"algorithms/pack.cl"})["pack_field"];
  unsigned shift = own.bits;
  for (const field* one : own.fields) {
    const bool joins = shift != own.bits;
    shift -= one->bits;
    pack(at_least(size_), memory_of(device_, one->elements), memory_of(device_, one->nulls), size_,
         packed_field{one->elements ? place_in(one->elements->type, one->second) : number_place(),
                      place_in(target.type, false), one->bits, shift, joins, one->of_null},
         target.memory(device_));
  }
}

std::vector<shared_column> word_packer::words() const {
  const field& only = fields_.front();
  if (only.elements && !only.nulls && is_key(only.elements->type) &&
      (fields_.size() == 1 || (fields_.size() == 2 && fields_[1].second))) {
    return {*only.elements};
  }
  std::vector<word> layout;
  for (const field& one : fields_) {
    if (layout.empty() || one.bits == 0 || layout.back().bits == 0 ||
        layout.back().bits + one.bits > 64) {
      layout.emplace_back();
    }
    layout.back().fields.push_back(&one);
    layout.back().bits += one.bits;
  }

  std::vector<shared_column> columns;
  for (const word& own : layout) {
    const field& first = *own.fields.front();
    const bool is_whole = first.elements && own.fields.size() == 1 && !first.nulls &&
                          is_key(first.elements->type) && is_number(first.elements->type);
    if (first.bits == 0 && first.nulls) {
      const shared_column rows(first_rows(device_, size_), row_type);
      columns.push_back(
          gathered(device_, first.elements.value(), filled(device_, rows, first.nulls, npos)));
    } else if (first.bits == 0 || is_whole) {
      columns.push_back(first.elements.value());
    } else {
      columns.push_back(new_column(device_, size_, {own.bits > 32 ? scalar::u64 : scalar::u32}));
      write(own, columns.back());
    }
  }
  return columns;
}

}  // namespace copse::detail
