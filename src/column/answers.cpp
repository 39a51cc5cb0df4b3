#include "column/answers.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "column/moves.hpp"
#include "memory/copy_crew.hpp"
#include "memory/result_pages.hpp"

namespace copse::detail {
namespace {

delivery delivery_of(const shared_column& answers) {
  return answers.type == mask_type ? delivery::as_they_are : delivery::widened;
}

column flags_or_rows(const context& device, const shared_column& answers) {
  return make_column(device, answers.type == mask_type ? type_id::boolean : type_for(answers.type),
                     {answers});
}

}  // namespace

column answer_column(const context& device, const shared_column& answers, destination wanted) {
  return flags_or_rows(device, wanted == destination::device
                                   ? answers
                                   : downloaded(device, answers, delivery_of(answers)));
}

column first_positions(const context& device, std::size_t size) {
  // They stay in a core's first cache.
  constexpr std::size_t share = 4096;
  const std::size_t bytes = size * sizeof(std::int64_t);
  const std::shared_ptr<std::byte> out = result_memory(device, bytes);
  share_out(device, size, 16 * share, bytes, [&](std::size_t first, std::size_t count) {
    std::array<row, share> rows;
    for (const std::size_t end = first + count; first < end; first += share) {
      const std::span part = std::span(rows).first(std::min(share, end - first));
      std::iota(part.begin(), part.end(), static_cast<row>(first));
      deliver_uncached(out.get() + first * sizeof(std::int64_t), std::as_bytes(part).data(),
                       part.size_bytes(), delivery::widened);
    }
  });
  return flags_or_rows(device, shared_column({{out.get(), nullptr, size}, {scalar::i64}}, out));
}

column answer_each(std::span<const column> queries, destination wanted, std::size_t scratch_bytes,
                   const std::function<shared_column(std::span<const column>)>& answer) {
  const context& device = queries.front().context();
  const std::size_t size = queries.front().size();
  shared_column all;
  std::shared_ptr<std::byte> on_host;
  for_each_slice(queries, scratch_bytes, [&](std::size_t first, std::span<const column> piece) {
    const shared_column part = answer(piece);
    const std::size_t width = bytes_of(part.type);
    if (wanted == destination::host) {
      const delivery form = delivery_of(part);
      if (first == 0) {
        on_host = result_memory(device, delivered_bytes(size * width, form));
        all = shared_column({{on_host.get(), nullptr, size},
                             form == delivery::widened ? key_type{scalar::i64} : part.type},
                            on_host);
      }
      download(device, part, on_host.get() + delivered_bytes(first * width, form), form);
    } else if (part.size == size) {
      all = part;
    } else {
      all = first == 0 ? new_column(device, size, part.type) : all;
      all.memory(device).from(first * width).copy_from(part.memory(device), part.size * width);
    }
  });
  return flags_or_rows(device, all);
}

}  // namespace copse::detail
