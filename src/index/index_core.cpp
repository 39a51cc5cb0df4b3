#include "index/index_core.hpp"

#include <fmt/core.h>

#include <copse/detail/host_result.hpp>
#include <copse/error.hpp>

#include "algorithms/entries.hpp"
#include "index/batch_search.hpp"
#include "io/entry_file.hpp"

namespace copse::detail {

static_assert(COPSE_NPOS == npos && COPSE_COUNT == static_cast<unsigned>(query::count) &&
              COPSE_F64 == static_cast<unsigned>(scalar::f64));

library_program index_core::kernels(std::string_view file,
                                    std::vector<library_program::number> defines) const {
  const std::string layout = fmt::format("copse/{}.h", name());
  const bool on_cpu = owner().device().kind == device_kind::cpu && !kind_.cpu_search.empty();
  const std::string search = fmt::format("index/{}.cl", on_cpu ? kind_.cpu_search : "search");
  const bool shared =
      defines.empty() && !kind_.builder.empty() && (file == kind_.builder || file == search);
  defines.push_back({"COPSE_BITS", word_bytes() * 8});
  return shared ? library_program(owner(), {layout, kind_.builder, search}, defines)
                : library_program(owner(), {layout, file}, defines);
}

word_entries index_core::entry_scratch() const {
  return {region::scratch(owner(), size_, word_bytes()),
          region::scratch(owner(), size_, sizeof(row)), size_, word_bytes()};
}

word_entries index_core::entries() const {
  word_entries listed = entry_scratch();
  if (size_ != 0) {
    list_entries(listed);
  }
  return listed;
}

event index_core::list_entries(word_entries& room) const {
  room.in_order = true;
  return kernels("index/range.cl")["list_entries"](at_least(size_), *this, room.words, room.rows);
}

void index_core::copy_entries(void* keys, row* rows) const {
  const word_entries listed = sort(entries());
  decode(listed, codec(), listed.words);
  listed.words.download(keys, listed.size * listed.word_bytes);
  download_rows(listed, rows);
}

std::unique_ptr<index_core> index_core::clone() const {
  return kind_.build(kind_, type_, entries());
}

void index_core::save(const std::filesystem::path& path, std::string_view note) const {
  saved_entries saved{size_, host_result<std::byte>(owner(), size_ * word_bytes()),
                      host_result<row>(owner(), size_)};
  copy_entries(saved.keys.data(), saved.rows.data());
  write_entries(path, type_, std::move(saved), note);
}

match_buffers index_core::range(raw_column low, raw_column high) const {
  return search_ranges(*this, low, high);
}

std::size_t index_core::apply_one(edit change, const void* key, row value) {
  return apply(change, {key, nullptr, 1}, {&value, nullptr, 1});
}

void index_core::require(bool holds, const char* invariant) const {
  if (!holds) {
    throw error(fmt::format("this {} is corrupt: it fails the check that {}", name(), invariant));
  }
}

}  // namespace copse::detail
