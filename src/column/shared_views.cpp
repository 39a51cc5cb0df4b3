#include "column/shared_views.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "column/host_numbers.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {
namespace {

// One work-item copies each string.
constexpr std::uint64_t most_shared_length = 255;
// Below this, the views and their buffers are more bytes than the strings.
constexpr std::size_t least_uses_of_a_buffer = 2;
// The host's caches hold smaller buffers.
constexpr std::size_t least_shared_bytes = std::size_t{1} << 20;

/// The buffers of a column's rows, each once, as if they lay end to end.
struct joined_buffers {
  explicit joined_buffers(const column_state& own) {
    std::map<std::pair<const std::byte*, std::size_t>, std::uint64_t> known;
    own.host->for_each_run(
        own.first, own.size, [&](const host_chunk& chunk, std::size_t, std::size_t, std::size_t) {
          std::vector<std::uint64_t>& own_starts = of_chunk[&chunk];
          for (const std::span<const std::byte> one : chunk.characters) {
            const auto [entry, is_new] = known.try_emplace({one.data(), one.size()}, starts.back());
            own_starts.push_back(entry->second);
            if (is_new) {
              buffers.push_back(one.data());
              starts.push_back(starts.back() + one.size());
            }
          }
        });
  }

  void read(std::byte* out, std::size_t first, std::size_t bytes) const {
    auto at = static_cast<std::size_t>(std::ranges::upper_bound(starts, first) - starts.begin());
    for (const std::size_t end = first + bytes; first < end; ++at) {
      const std::size_t part = std::min<std::size_t>(starts[at], end) - first;
      out = std::copy_n(buffers[at - 1] + (first - starts[at - 1]), part, out);
      first += part;
    }
  }

  std::vector<const std::byte*> buffers;
  /// Of each, and then the end.
  std::vector<std::uint64_t> starts{0};
  /// Those of each chunk's own buffers.
  std::map<const host_chunk*, std::vector<std::uint64_t>> of_chunk;
};

}  // namespace

bool has_shared_views(const column_state& own, std::size_t bytes) {
  if (own.host->layout().form != element_form::views ||
      own.host->lengths().bound() <= string_view_16::most_inline ||
      own.host->lengths().bound() > most_shared_length) {
    return false;
  }
  const std::uint64_t held = joined_buffers(own).starts.back();
  return held >= least_shared_bytes && held <= UINT32_MAX && held * least_uses_of_a_buffer <= bytes;
}

void expand_views(const column_state& own, const region& offsets, const region& characters) {
  const joined_buffers all(own);
  const region held = region::scratch(own.device, all.starts.back(), 1);
  held.upload(std::bind_front(&joined_buffers::read, &all), all.starts.back());

  constexpr std::size_t width = sizeof(string_view_16);
  const auto renumber = [&](std::byte* out, std::size_t first, std::size_t bytes) {
    own.host->for_each_run(
        own.first + first / width, bytes / width,
        [&](const host_chunk& chunk, std::size_t from, std::size_t count, std::size_t done) {
          const std::span<const std::uint64_t> starts = all.of_chunk.find(&chunk)->second;
          for (std::size_t i = 0; i < count; ++i) {
            auto view = load_unaligned<string_view_16>(chunk.element(from + i));
            // That of a null may be anything, and is not read.
            const bool apart =
                view.length > string_view_16::most_inline && view.buffer < starts.size();
            view.offset += apart ? static_cast<std::uint32_t>(starts[view.buffer]) : 0;
            std::memcpy(out + (done + i) * width, &view, width);
          }
        });
  };
  const region views = region::scratch(own.device, own.size, width);
  views.upload(renumber, own.size * width);
  library_program(own.device, {"column/views.cl"})["expand_views"](at_least(own.size), views, held,
                                                                   offsets, own.size, characters);
}

}  // namespace copse::detail
