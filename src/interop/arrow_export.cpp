#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include <copse/error.hpp>

#include "column/host_bits.hpp"
#include "column/host_numbers.hpp"
#include "interop/arrow_formats.hpp"
#include "interop/arrow_layout.hpp"
#include "interop/arrow_owner.hpp"
#include "memory/copy_crew.hpp"
#include "memory/result_pages.hpp"
#include "runtime/arithmetic.hpp"

namespace copse {
namespace detail {
namespace {

// Their flags stay in a core's first cache.
constexpr std::size_t rows_per_packing = std::size_t{1} << 14;
constexpr std::size_t bits_per_count = std::size_t{1} << 20;

/// For buffers without content, since some readers refuse a null one. It has a first offset too.
alignas(64) constexpr std::array<std::byte, 64> empty_buffer{};

struct schema_memory {
  std::string format;
  std::string metadata;
  arrow_owner<ArrowSchema> dictionary{};
};

struct array_memory {
  std::shared_ptr<const host_data> rows;
  std::shared_ptr<std::byte> validity;
  std::vector<const void*> buffers;
  std::vector<std::int64_t> buffer_sizes;
  arrow_owner<ArrowArray> dictionary;
};

/// Makes the struct the owner of its memory.
template <class Struct, class Memory>
arrow_owner<Struct> owning(Struct made, std::unique_ptr<Memory> memory) {
  Struct& dictionary = memory->dictionary.held;
  made.dictionary = dictionary.release != nullptr ? &dictionary : nullptr;
  made.private_data = memory.release();
  made.release = [](Struct* own) {
    delete static_cast<Memory*>(own->private_data);
    own->release = nullptr;
  };
  return arrow_owner(&made);
}

struct exported_column {
  arrow_owner<ArrowSchema> schema;
  arrow_owner<ArrowArray> array;
};

/// A column's rows within one chunk, whose elements Arrow can read.
struct arrow_run {
  std::string format;
  /// Null if there are no rows.
  const host_chunk* chunk = nullptr;
  std::size_t from = 0;
};

/// Whether the chunks' own `nulls` are all that Arrow needs.
bool has_arrow_nulls(const host_layout& layout) { return !layout.null_bytes && !layout.sentinels; }

std::optional<arrow_run> arrow_run_of(const column_state& own) {
  std::optional<std::string> format =
      own.host ? format_of(own.type, own.host->layout()) : std::nullopt;
  if (!format || own.size == 0) {
    return format ? std::optional(arrow_run{*format}) : std::nullopt;
  }
  const host_layout& layout = own.host->layout();
  const std::size_t number = own.host->chunk_of(own.first);
  const host_chunk& chunk = own.host->chunks()[number];
  const std::size_t from = own.first - own.host->starts()[number];
  bool readable = from + own.size <= chunk.size;
  if (layout.form == element_form::bits) {
    readable = readable && (has_arrow_nulls(layout) || (chunk.first_bit + from) % 8 == 0);
  } else if (layout.form != element_form::absent) {
    const std::size_t alignment =
        layout.form == element_form::fixed ? 1 : std::min(layout.width, sizeof(std::uint64_t));
    readable = readable && std::cmp_equal(chunk.stride, layout.width) &&
               reinterpret_cast<std::uintptr_t>(chunk.elements) % alignment == 0;
  }
  return readable ? std::optional(arrow_run{*format, &chunk, from}) : std::nullopt;
}

std::size_t count_zero_bits(const context& device, const std::uint8_t* bits, std::size_t start,
                            std::size_t size) {
  std::atomic<std::size_t> zeros = size;
  share_out(device, size, bits_per_count, size / 8, [&](std::size_t first, std::size_t count) {
    std::size_t ones = 0;
    for (std::size_t at = start + first, end = at + count; at < end;) {
      if (at % 8 == 0 && at + 64 <= end) {
        const auto word =
            load_unaligned<std::uint64_t>(reinterpret_cast<const std::byte*>(bits + at / 8));
        ones += static_cast<std::size_t>(std::popcount(word));
        at += 64;
      } else {
        ones += bit_at(bits, at++);
      }
    }
    zeros -= ones;
  });
  return zeros;
}

/// Returns the number of nulls.
std::size_t pack_validity(const column_state& own, std::byte* out) {
  std::atomic<std::size_t> nulls = 0;
  share_out(own.device, own.size, rows_per_packing, own.size * (own.host->layout().width + 1),
            [&](std::size_t first, std::size_t count) {
              std::array<std::uint8_t, rows_per_packing> flags;
              own.host->read_nulls(own.first + first, count, flags.data());
              nulls += pack_bits(flags.data(), count, true, out + first / 8);
            });
  return nulls;
}

/// Adds the buffers, and sets the offset and the count of nulls.
void describe_rows(const column_state& own, const arrow_run& run, ArrowArray& array,
                   array_memory& memory) {
  const host_layout& layout = own.host->layout();
  if (layout.form == element_form::absent) {
    array.null_count = array.length;
    return;
  }
  static const host_chunk no_rows;
  const host_chunk& chunk = run.chunk != nullptr ? *run.chunk : no_rows;
  const std::size_t first_bit = chunk.first_bit + run.from;
  std::size_t nulls = 0;
  const void* validity = nullptr;
  if (own.null_count != 0 && has_arrow_nulls(layout) && chunk.nulls != nullptr) {
    nulls = count_zero_bits(own.device, chunk.nulls, first_bit, own.size);
    validity = chunk.nulls + first_bit / 8;
  } else if (own.null_count != 0 && !has_arrow_nulls(layout) && own.host->allows_nulls()) {
    memory.validity = result_memory(own.device, divide_up(own.size, 8));
    nulls = pack_validity(own, memory.validity.get());
    validity = memory.validity.get();
  }
  array.null_count = static_cast<std::int64_t>(nulls);
  // One offset serves all buffers, so the elements start as far back as the byte of the first bit.
  const bool of_bits = layout.form == element_form::bits;
  if (of_bits || (nulls != 0 && has_arrow_nulls(layout))) {
    array.offset = static_cast<std::int64_t>(first_bit % 8);
  }
  const auto add = [&](const std::byte* buffer) {
    memory.buffers.push_back(buffer != nullptr ? buffer : empty_buffer.data());
  };
  memory.buffers.push_back(nulls != 0 ? validity : nullptr);
  add(of_bits ? chunk.elements + first_bit / 8
              : chunk.element(run.from) - array.offset * chunk.stride);
  if (layout.form == element_form::offsets) {
    add(chunk.characters.empty() ? nullptr : chunk.characters[0].data());
  } else if (layout.form == element_form::views) {
    for (const std::span<const std::byte> characters : chunk.characters) {
      add(characters.data());
      memory.buffer_sizes.push_back(static_cast<std::int64_t>(characters.size()));
    }
    add(reinterpret_cast<const std::byte*>(memory.buffer_sizes.data()));
  }
}

exported_column exported(const column& values) {
  std::optional<arrow_run> run = arrow_run_of(state_of(values));
  const column lying = run ? values : with_arrow_elements(values);
  const column_state& own = state_of(lying);
  if (!run) {
    run = arrow_run_of(own);
  }
  auto type = std::make_unique<schema_memory>();
  type->format = run.value().format;
  type->metadata = metadata_of(own.type);
  auto rows = std::make_unique<array_memory>();
  rows->rows = own.host;
  if (own.categories) {
    exported_column categories =
        exported(run->chunk != nullptr
                     ? own.categories->slice(run->chunk->first_category, run->chunk->category_count)
                     : *own.categories);
    type->dictionary = std::move(categories.schema);
    rows->dictionary = std::move(categories.array);
  }

  ArrowSchema schema{};
  schema.format = type->format.c_str();
  schema.name = "";
  schema.metadata = type->metadata.empty() ? nullptr : type->metadata.data();
  schema.flags = ARROW_FLAG_NULLABLE | (own.type.ordered() ? ARROW_FLAG_DICTIONARY_ORDERED : 0);
  ArrowArray array{};
  array.length = static_cast<std::int64_t>(own.size);
  // The list is never null, even if it is empty.
  rows->buffers.reserve(3);
  describe_rows(own, *run, array, *rows);
  array.n_buffers = static_cast<std::int64_t>(rows->buffers.size());
  array.buffers = rows->buffers.data();
  return {owning(schema, std::move(type)), owning(array, std::move(rows))};
}

}  // namespace
}  // namespace detail

void column::to_arrow(ArrowSchema* schema, ArrowArray* array) const {
  if (schema == nullptr || array == nullptr) {
    throw usage_error("to_arrow fills a schema and an array; give it the addresses of both");
  }
  detail::exported_column made = detail::exported(*this);
  made.schema.hand_over(schema);
  made.array.hand_over(array);
}

}  // namespace copse
