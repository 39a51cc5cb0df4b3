#include "algorithms/word_packer.hpp"

#include <copse/select.hpp>

#include "algorithms/masks.hpp"
#include "algorithms/transfer.hpp"
#include "launch/library_program.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

/// These two are as in kernels/algorithms/pack.cl.
struct number_place {
  std::uint32_t type = 0;
  std::uint32_t step = 0;
  std::uint32_t first = 0;
};

struct packed_field {
  number_place from;
  number_place to;
  std::uint32_t bits;
  std::uint32_t shift;
  std::uint32_t joins;
  std::uint32_t null_flag;
};

number_place place_in(key_type type, bool second) {
  const scalar part = second ? type.second : type.first;
  const auto step = static_cast<std::uint32_t>(bytes_of(type) / bytes_of(part));
  return {number_of(part), step, second ? step / 2 : 0};
}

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

void word_packer::write(const word& own, const shared_column& target, bool second) const {
  const kernel pack = library_program(device_, {"algorithms/pack.cl"})["pack_field"];
  const auto memory_of = [&](const std::optional<shared_column>& part) {
    return part ? part->memory(device_) : region(device_);
  };
  unsigned shift = own.bits;
  for (const field* one : own.fields) {
    const bool joins = shift != own.bits;
    shift -= one->bits;
    pack(at_least(size_), memory_of(one->elements), memory_of(one->nulls), size_,
         packed_field{one->elements ? place_in(one->elements->type, one->second) : number_place(),
                      place_in(target.type, second), one->bits, shift, joins, one->of_null},
         target.memory(device_));
  }
}

std::vector<shared_column> word_packer::packed(bool in_pairs) const {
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
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const field& first = *layout[i].fields.front();
    const bool is_whole = first.elements && layout[i].fields.size() == 1 && !first.nulls &&
                          is_key(first.elements->type) && is_number(first.elements->type);
    if (first.bits == 0 && first.nulls) {
      const shared_column rows(first_rows(device_, size_), row_type);
      columns.push_back(
          gathered(device_, first.elements.value(), filled(device_, rows, first.nulls, npos)));
    } else if (first.bits == 0 || (is_whole && !in_pairs)) {
      columns.push_back(first.elements.value());
    } else if (in_pairs && i + 1 < layout.size() && layout[i + 1].bits != 0) {
      columns.push_back(new_column(device_, size_, {scalar::u64, scalar::u64}));
      write(layout[i], columns.back(), false);
      write(layout[++i], columns.back(), true);
    } else {
      columns.push_back(
          new_column(device_, size_, {layout[i].bits > 32 ? scalar::u64 : scalar::u32}));
      write(layout[i], columns.back(), false);
    }
  }
  return columns;
}

}  // namespace copse::detail
