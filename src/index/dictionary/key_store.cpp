#include "index/dictionary/key_store.hpp"

#include <algorithm>

#include "algorithms/gather_text.hpp"
#include "column/offsets.hpp"

namespace copse::detail {
namespace {

// With the table's 14, this keeps a dictionary within 24 bytes a key beyond the keys.
constexpr std::size_t spare_bytes_per_key = 8;
// Long keys need room in proportion, or adding them would copy the rest again and again.
constexpr std::size_t least_spare_share = 32;

}  // namespace

void key_store::part::move(std::size_t bytes) {
  auto moved = std::make_shared<allocation>(memory->owner(), bytes, placement::by_use);
  region(moved).copy_from(region(memory), used);
  memory = std::move(moved);
}

void key_store::part::extend(std::size_t bytes, std::size_t spare) {
  const std::size_t needed = used + bytes;
  if (needed > memory->bytes()) {
    const std::size_t wanted = used + std::clamp(spare, used / least_spare_share, used / 2);
    move(std::max(needed, std::min(wanted, memory->owner().device().max_allocation)));
  }
  used = needed;
}

key_store::key_store(const context& device, const record_layout& layout)
    : fixed_bytes_(layout.fixed_bytes()),
      form_(layout.encoded_form()),
      data_{std::make_shared<allocation>(device, 0, placement::by_use)} {
  if (layout.has_text()) {
    offsets_ = {std::make_shared<allocation>(device, sizeof(std::uint64_t), placement::by_use),
                sizeof(std::uint64_t)};
    region(offsets_.memory).fill(0, offsets_.used);
  }
}

std::size_t key_store::bytes() const noexcept {
  return data_.memory->bytes() + (offsets_.memory ? offsets_.memory->bytes() : 0);
}

records key_store::all() const {
  return {size_, region(data_.memory),
          offsets_.memory ? region(offsets_.memory) : region(data_.memory->owner()), form_};
}

records key_store::searched() const {
  return even_ ? records{size_, region(data_.memory), region(data_.memory->owner()),
                         static_cast<std::uint32_t>(data_.used / size_)}
               : all();
}

void key_store::reserve(std::size_t size) {
  part& fixed = offsets_.memory ? offsets_ : data_;
  const std::size_t bytes =
      offsets_.memory ? (size + 1) * sizeof(std::uint64_t) : size * fixed_bytes_;
  if (bytes > fixed.memory->bytes()) {
    fixed.move(bytes);
  }
}

void key_store::append(const records& batch, const region& rows, std::size_t count) {
  const std::size_t spare = size_ * spare_bytes_per_key;
  if (offsets_.memory) {
    const text_buffers added =
        gather_text({{scalar::text}, batch.size, batch.offsets, batch.data}, rows, count);
    const std::size_t end = data_.used;
    const std::size_t length = size_ == 0 ? added.characters.size() / count : end / size_;
    even_ = (even_ || size_ == 0) && length < npos && added.characters.size() == count * length &&
            are_multiples(region(added.offsets.memory()), count, length);
    data_.extend(added.characters.size(), spare / 4 * 3);
    offsets_.extend(count * sizeof(std::uint64_t), spare / 4);
    region(data_.memory)
        .from(end)
        .copy_from(region(added.characters.memory()), added.characters.size());
    const region offsets(added.offsets.memory());
    if (size_ == 0) {
      region(offsets_.memory).copy_from(offsets, offsets_.used);
    } else {
      shift_offsets(offsets, count + 1, end, region(offsets_.memory), size_);
    }
  } else {
    data_.extend(count * fixed_bytes_, spare);
  }
  size_ += count;
}

key_store key_store::clone() const {
  key_store copy = *this;
  copy.data_.move(data_.used);
  if (offsets_.memory) {
    copy.offsets_.move(offsets_.used);
  }
  return copy;
}

}  // namespace copse::detail
