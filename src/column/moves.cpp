#include "column/moves.hpp"

#include <algorithm>
#include <vector>

#include "column/narrow_uploads.hpp"
#include "column/offsets.hpp"
#include "column/piece_cutter.hpp"
#include "column/shared_views.hpp"
#include "memory/copy_crew.hpp"
#include "memory/result_pages.hpp"

namespace copse::detail {
namespace {

// From so many strings on, sending half or none of their offsets' bytes pays for the launch that
// makes them whole.
constexpr std::size_t least_narrowed_offsets = std::size_t{1} << 18;
constexpr std::size_t host_share_bytes = std::size_t{256} << 10;

/// Some elements that a function of `host_data` writes.
struct made_elements {
  template <class Read>
  made_elements(std::size_t size, key_type of, Read read)
      : count(size), type(of), source([=](std::byte* out, std::size_t first, std::size_t bytes) {
          read(first / bytes_of(of), bytes / bytes_of(of), out);
        }) {}

  [[nodiscard]] std::size_t bytes() const { return count * bytes_of(type); }

  [[nodiscard]] buffer on_device(const context& device) const {
    buffer copy(device, bytes_of(type), count);
    region(copy.memory()).upload(source, bytes());
    return copy;
  }

  [[nodiscard]] shared_column on_host(const context& device) const {
    const std::shared_ptr<std::byte> copy = result_memory(device, bytes());
    share_out(device, bytes(), host_share_bytes, bytes(), [&](std::size_t first, std::size_t part) {
      source(copy.get() + first, first, part);
    });
    return shared_column({{copy.get(), nullptr, count}, type}, copy);
  }

  std::size_t count;
  key_type type;
  byte_source source;
};

made_elements elements_of(const column_state& own) {
  return {own.size, stored(own.type), [&](std::size_t first, std::size_t count, std::byte* out) {
            own.host->read_elements(own.first + first, count, out);
          }};
}

made_elements nulls_of(const column_state& own) {
  return {own.size, mask_type, [&](std::size_t first, std::size_t count, std::byte* out) {
            own.host->read_nulls(own.first + first, count, reinterpret_cast<std::uint8_t*>(out));
          }};
}

template <class Offset>
made_elements offsets_of(const column_state& own) {
  return {own.size + 1, key_type_of<Offset>(),
          [&own, origin = own.host->bytes_before(own.first)](std::size_t first, std::size_t count,
                                                             std::byte* out) {
            own.host->read_offsets(own.first + first, count, origin,
                                   reinterpret_cast<Offset*>(out));
          }};
}

made_elements characters_of(const column_state& own) {
  const std::uint64_t origin = own.host->bytes_before(own.first);
  return {own.host->bytes_before(own.first + own.size) - origin,
          {scalar::u8},
          [&own, origin](std::size_t first, std::size_t count, std::byte* out) {
            own.host->read_characters(origin + first, count, out);
          }};
}

shared_column uploaded(const column_state& own) {
  const context& device = own.device;
  const key_type type = stored(own.type);
  if (const std::optional<shared_column> text = packed_views(own)) {
    return *text;
  }
  own.host->check(device);
  if (!is_text(type)) {
    const std::optional<shared_column> integers = narrowed_integers(own);
    return integers ? *integers : shared_column(elements_of(own).on_device(device), type);
  }
  const made_elements characters = characters_of(own);
  const string_lengths lengths = own.host->lengths();
  if (own.size < least_narrowed_offsets || device.device().shares_host_memory ||
      (!lengths.are_equal() && characters.count > UINT32_MAX)) {
    return {{offsets_of<std::uint64_t>(own).on_device(device), characters.on_device(device)}, type};
  }
  const bool is_shared = has_shared_views(own, characters.count);
  column_buffers text{
      {device, sizeof(std::uint64_t), own.size + 1},
      is_shared ? buffer(device, 1, characters.count) : characters.on_device(device)};
  if (lengths.are_equal()) {
    write_multiples(lengths.bound(), own.size + 1, region(text.elements.memory()));
  } else {
    widen_offsets(region(offsets_of<std::uint32_t>(own).on_device(device).memory()), own.size + 1,
                  region(text.elements.memory()));
  }
  if (is_shared) {
    expand_views(own, region(text.elements.memory()), region(text.characters.value().memory()));
  }
  return {std::move(text), type};
}

const column_state& checked(const column& values) {
  const column_state& own = state_of(values);
  if (own.host) {
    own.host->check(own.device);
  }
  return own;
}

std::optional<shared_column> plain_values(const column_state& own) {
  const std::byte* elements = own.host->plain_elements(own.first, own.size);
  return elements == nullptr ? std::nullopt
                             : std::optional(shared_column(
                                   {{elements, nullptr, own.size}, stored(own.type)}, own.host));
}

shared_column as_strings(const shared_column& offsets, const shared_column& characters) {
  return shared_column(
      {{offsets.host, nullptr, offsets.size - 1}, {scalar::text}, characters},
      std::make_shared<std::pair<shared_column, shared_column>>(offsets, characters));
}

shared_column downloaded_strings(const context& device, const typed_column& text) {
  const shared_column offsets =
      downloaded(device, {{nullptr, text.device, text.size + 1, text.first}, {scalar::u64}});
  const std::span bounds(static_cast<std::uint64_t*>(const_cast<void*>(offsets.host)),
                         offsets.size);
  const std::uint64_t origin = bounds.front();
  if (origin != 0) {
    std::ranges::for_each(bounds, [&](std::uint64_t& offset) { offset -= origin; });
  }
  return as_strings(offsets, downloaded(device, {{nullptr, text.characters.device, bounds.back(),
                                                  text.characters.first + origin},
                                                 {scalar::u8}}));
}

shared_column values_on_host(const column_state& own) {
  const context& device = own.device;
  const bool text = is_text(stored(own.type));
  if (!own.host) {
    return text ? downloaded_strings(device, own.on_device.values)
                : downloaded(device, own.on_device.values);
  }
  if (text) {
    return as_strings(offsets_of<std::uint64_t>(own).on_host(device),
                      characters_of(own).on_host(device));
  }
  const std::optional<shared_column> plain = plain_values(own);
  return plain ? *plain : elements_of(own).on_host(device);
}

}  // namespace

std::size_t bytes_to_upload(const column_state& own, std::size_t first, std::size_t count) {
  if (!own.host) {
    return 0;
  }
  first += own.first;
  const key_type type = stored(own.type);
  return count * bytes_of(type) +
         (is_text(type) ? own.host->bytes_before(first + count) - own.host->bytes_before(first)
                        : 0);
}

row_mask device_nulls(const column& values) {
  const column_state& own = state_of(values);
  if (!may_have_nulls(values)) {
    return std::nullopt;
  }
  return own.host ? shared_column(nulls_of(own).on_device(own.device), mask_type)
                  : own.on_device.nulls;
}

row_mask host_nulls(const column& values) {
  const column_state& own = state_of(values);
  if (!may_have_nulls(values)) {
    return std::nullopt;
  }
  if (own.host) {
    return nulls_of(own).on_host(own.device);
  }
  const shared_column flags = downloaded(own.device, own.on_device.nulls.value());
  const std::span each(static_cast<const std::uint8_t*>(flags.host), flags.size);
  return std::ranges::any_of(each, std::identity()) ? std::optional(flags) : std::nullopt;
}

shared_column readable_values(const column& values) {
  const column_state& own = checked(values);
  if (!own.host) {
    return own.on_device.values;
  }
  const std::optional<shared_column> plain = plain_values(own);
  return plain ? *plain : uploaded(own);
}

column_parts readable_parts(const column& values) {
  return {readable_values(values), device_nulls(values)};
}

shared_column device_values(const column& values) {
  const column_state& own = state_of(values);
  return own.host ? uploaded(own) : own.on_device.values;
}

column_parts device_parts(const column& values) {
  return {device_values(values), device_nulls(values)};
}

shared_column host_values(const column& values) { return values_on_host(checked(values)); }

column_parts host_parts(const column& values) { return {host_values(values), host_nulls(values)}; }

column to_host(const column& values) {
  const std::optional<column>& coded = state_of(values).categories;
  return !values.on_device() ? values
                             : make_column(values.context(), values.type(), host_parts(values),
                                           coded ? std::optional(to_host(*coded)) : std::nullopt);
}

void download(const context& device, const typed_column& elements, std::byte* target,
              delivery form) {
  const std::size_t width = bytes_of(elements.type);
  const std::size_t bytes = elements.size * width;
  if (bytes == 0) {
    return;
  }
  if (device.device().kind != device_kind::cpu || threads_for(bytes) == 1) {
    return region(elements.device->memory())
        .from(elements.first * width)
        .download(target, bytes, form);
  }
  // The driver would copy on one thread.
  const mapping shown = elements.device->map(access::read, elements.first, elements.size);
  copy_crew::run(device, bytes, true, [&](copy_crew& crew) {
    crew.unstage(target, shown.data(), bytes, form);
    crew.finish(crew.queued());
  });
}

shared_column downloaded(const context& device, const typed_column& elements, delivery form) {
  const key_type type = form == delivery::widened ? key_type{scalar::i64} : elements.type;
  const std::shared_ptr<std::byte> copy = result_memory(device, elements.size * bytes_of(type));
  download(device, elements, copy.get(), form);
  return shared_column({{copy.get(), nullptr, elements.size}, type}, copy);
}

void for_each_slice(std::span<const column> columns, std::size_t scratch_bytes,
                    const std::function<void(std::size_t, std::span<const column>)>& visit,
                    std::size_t least_rows) {
  std::ranges::for_each(columns, checked);
  if (columns.front().empty()) {
    return visit(0, columns);
  }
  const auto costs = [&](std::size_t first, std::size_t count) {
    std::size_t bytes = 0;
    for (const column& one : columns) {
      bytes += bytes_to_upload(state_of(one), first, count);
    }
    return bytes;
  };
  piece_cutter pieces(columns.front().context(), columns.front().size(), scratch_bytes, costs,
                      least_rows);
  while (pieces.advance()) {
    std::vector<column> piece;
    for (const column& one : columns) {
      piece.push_back(one.slice(pieces.first, pieces.count));
    }
    visit(pieces.first, piece);
  }
}

}  // namespace copse::detail
