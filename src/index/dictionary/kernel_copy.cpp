#include "index/dictionary/kernel_copy.hpp"

#include <array>
#include <string>

#include <copse/error.hpp>

#include "algorithms/convert.hpp"

namespace copse::detail {
namespace {

/// Kernels give a pair as two numbers. Its record is theirs too, unless it is the whole key.
std::shared_ptr<allocation> copy_for_kernels(const record_layout& layout, const code_table& table) {
  const key_type type = layout.types().front();
  if (layout.types().size() != 1 || type.second == scalar::none) {
    return table.in_one_block(layout.fixed_bytes());
  }
  const records kept = table.keys().all();
  const context& device = kept.data.owner();
  const auto [first, second] = split_pairs(device, shared_column(layout.unpack(kept, 0), type));
  const record_layout of_halves(std::array{first.type, second.type});
  code_table halves(device, of_halves, kept.size);
  for_each_piece(device, std::array<typed_column, 2>{first, second}, 2 * of_halves.fixed_bytes(),
                 [&](std::size_t, std::span<const device_column> piece) {
                   bool written = false;
                   halves.insert(of_halves.pack(piece),
                                 region::scratch(device, piece[0].size, sizeof(row)), {}, written);
                 });
  return halves.in_one_block(of_halves.fixed_bytes());
}

}  // namespace

argument kernel_copy::as_argument(const record_layout& layout, const code_table& table) {
  if (layout.has_text()) {
    throw usage_error(
        "a kernel can search a dictionary of numbers or times, but this one has strings; call its "
        "find before the launch, and pass the codes");
  }
  std::string type = "copse_dictionary";
  for (const key_type column : layout.types()) {
    type.append("_").append(name_of(column));
  }
  const std::lock_guard lock(mutex_);
  if (!memory_) {
    memory_ = copy_for_kernels(layout, table);
    bytes_ = memory_->bytes();
  }
  argument given{.type = std::move(type), .memory = {memory_}, .allowed = access::read};
  point_to(given, memory_->storage());
  return given;
}

void kernel_copy::drop() noexcept {
  memory_.reset();
  bytes_ = 0;
}

}  // namespace copse::detail
