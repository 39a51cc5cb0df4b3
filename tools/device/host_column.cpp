#include "device/host_column.hpp"

#include <array>
#include <memory>
#include <vector>

#include <copse/arrow.hpp>

namespace tools {

namespace {

struct arrow_buffers {
  std::vector<std::uint8_t> validity;
  std::array<const void*, 3> addresses{};
};

copse::column through_arrow(const copse::context& device, const char* format, std::size_t size,
                            std::span<const std::size_t> nulls,
                            std::span<const void* const> contents) {
  auto buffers = std::make_unique<arrow_buffers>();
  if (!nulls.empty()) {
    buffers->validity.assign(size / 8 + 1, 0xFF);
    for (const std::size_t row : nulls) {
      buffers->validity[row / 8] ^= static_cast<std::uint8_t>(1U << row % 8);
    }
    buffers->addresses[0] = buffers->validity.data();
  }
  std::ranges::copy(contents, buffers->addresses.begin() + 1);

  ArrowSchema schema{};
  schema.format = format;
  schema.flags = ARROW_FLAG_NULLABLE;
  schema.release = [](ArrowSchema* ended) { ended->release = nullptr; };
  ArrowArray array{};
  array.length = static_cast<std::int64_t>(size);
  array.null_count = std::ssize(nulls);
  array.n_buffers = std::ssize(contents) + 1;
  array.buffers = buffers->addresses.data();
  array.private_data = buffers.release();
  array.release = [](ArrowArray* ended) {
    delete static_cast<arrow_buffers*>(ended->private_data);
    ended->release = nullptr;
  };
  return copse::column::from_arrow(device, &schema, &array);
}

}  // namespace

copse::column host_column(const copse::context& device, const buffer<std::int64_t>& numbers,
                          std::span<const std::size_t> nulls) {
  return through_arrow(device, "l", numbers.size(), nulls,
                       std::array<const void*, 1>{numbers.data()});
}

copse::column host_column(const copse::context& device, const text_list& texts,
                          std::span<const std::size_t> nulls) {
  return through_arrow(device, "Z", texts.size(), nulls,
                       std::array<const void*, 2>{texts.offsets.data(), texts.characters.data()});
}

}  // namespace tools
