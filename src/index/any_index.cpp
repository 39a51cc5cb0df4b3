#include <copse/detail/any_index.hpp>

#include <array>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/entries.hpp"
#include "column/checks.hpp"
#include "index/batch_search.hpp"
#include "index/entries.hpp"
#include "index/index_core.hpp"
#include "io/entry_file.hpp"
#include "memory/allocation.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/interruption.hpp"

namespace copse::detail {
namespace {

void require_query(const index_core& index, query asked) {
  if (!index.kind().answers(asked)) {
    throw usage_error(
        fmt::format("this {} cannot answer that query; a sorted_index, which keeps its keys in "
                    "order, answers all",
                    index.name()));
  }
}

index_core& require_editable(index_core& index) {
  if (!index.kind().editable) {
    throw usage_error(fmt::format("a {} cannot be edited; build a new one", index.name()));
  }
  return index;
}

/// Only an edit that comes to its end makes the index whole again after its first write.
template <class Edit>
std::size_t guarded(index_core& core, Edit change) {
  const uninterrupted once_it_writes(core.broken);
  try {
    const std::size_t changed = change();
    core.broken = false;
    return changed;
  } catch (const out_of_memory& cause) {
    if (!core.broken) {
      throw;
    }
    // That type would promise that nothing has changed.
    throw device_error(cause.what(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  }
}

}  // namespace

any_index::any_index(const context& device, const index_descriptor& kind, const typed_column& keys,
                     const std::optional<typed_column>& rows) {
  if (!is_key(keys.type)) {
    throw usage_error(
        fmt::format("a {} cannot have {} keys; give numbers of 32 or 64 bits, or pairs of them",
                    kind.name, name_of(keys.type)));
  }
  check_column(keys, keys.type, "keys");
  check_entry_count(keys.size);
  if (rows) {
    check_column(*rows, key_type_of<row>(), "rows");
  }
  const bool stored = rows && !check_rows(device, *rows, keys.size);
  core_ = kind.build(kind, keys.type,
                     entries_of(device, keys.type, keys,
                                stored ? std::optional<raw_column>(*rows) : std::nullopt));
}

any_index::any_index(std::unique_ptr<index_core> core) : core_(std::move(core)) {}
any_index::any_index(any_index&&) noexcept = default;
any_index& any_index::operator=(any_index&&) noexcept = default;
any_index::~any_index() = default;

any_index any_index::load(const context& device, const index_descriptor& kind, key_type type,
                          const std::filesystem::path& path) {
  const saved_entries saved = read_entries(path, type);
  const typed_column rows{{saved.rows.data(), nullptr, saved.size}, key_type_of<row>()};
  return {device,
          kind,
          {{saved.keys.data(), nullptr, saved.size}, type},
          saved.rows.empty() ? std::nullopt : std::optional(rows)};
}

index_core& any_index::core() const {
  require_unforked();
  if (!core_) {
    throw usage_error("this index has been moved from; assign to it before using it");
  }
  if (core_->broken) {
    throw device_error(
        fmt::format("an edit of this {} failed after it had begun to write; build it again",
                    core_->name()),
        CL_INVALID_OPERATION);
  }
  return *core_;
}

const context& any_index::owner() const { return core().owner(); }

std::size_t any_index::size() const noexcept { return core_ ? core_->size() : 0; }

std::size_t any_index::bytes() const noexcept { return core_ ? core_->bytes() : 0; }

void any_index::verify() const { core().verify(); }

any_index any_index::clone() const { return any_index(core().clone()); }

void any_index::copy_entries(void* keys, row* rows) const { core().copy_entries(keys, rows); }

entry_buffers any_index::device_entries() const {
  const word_entries listed = sort(core().entries());
  entry_buffers result{{owner(), listed.word_bytes, listed.size},
                       {owner(), sizeof(row), listed.size}};
  decode(listed, codec_of(core().type()), region(result.keys.memory()));
  copy_rows(listed, region(result.rows.memory()));
  return result;
}

void any_index::save(const std::filesystem::path& path, std::string_view note) const {
  core().save(path, note);
}

argument any_index::as_argument() const {
  argument typed = core().as_argument();
  typed.type = fmt::format("copse_{}_{}", core().name(), name_of(core().type()));
  typed.untyped = false;
  return typed;
}

std::uint32_t any_index::answer_one(query asked, const void* keys) const {
  require_query(core(), asked);
  return core().answer_one(asked, keys);
}

event any_index::answer(query asked, std::span<const typed_column> keys,
                        const typed_output& out) const {
  require_query(core(), asked);
  const std::size_t needed = asked == query::count_range ? 2 : 1;
  if (keys.size() != needed) {
    throw usage_error(
        fmt::format("this query takes {} columns of keys, but got {}", needed, keys.size()));
  }
  for (const typed_column& one : keys) {
    check_column(one, core().type(), "queries");
  }
  const bool widened = out.device == nullptr && out.type == key_type{scalar::i64};
  check_column(out,
               {asked == query::contains ? scalar::u8
                : widened                ? scalar::i64
                                         : scalar::u32},
               "answers");
  const std::array<raw_column, 2> both{keys.front(), keys.back()};
  return search_batch(core(), asked, {both.data(), needed}, out,
                      widened ? delivery::widened : delivery::as_they_are);
}

match_buffers any_index::range(const typed_column& low, const typed_column& high) const {
  require_query(core(), query::count_range);
  check_column(low, core().type(), "low bounds");
  check_column(high, core().type(), "high bounds");
  check_bounds(low, high);
  return core().range(low, high);
}

std::size_t any_index::apply_one(edit change, const void* key, row value) {
  check_rows(owner(), {&value, nullptr, 1}, 1);
  return guarded(require_editable(core()), [&] { return core_->apply_one(change, key, value); });
}

std::size_t any_index::apply(edit change, const typed_column& keys, const typed_column& rows) {
  check_column(keys, require_editable(core()).type(), "keys");
  if (keys.device != nullptr) {
    keys.device->memory()->lend(owner(), access::read);
  }
  if (change != edit::erase) {
    check_column(rows, key_type_of<row>(), "rows");
    check_rows(owner(), rows, keys.size);
  }
  return guarded(core(), [&] { return keys.size == 0 ? 0 : core_->apply(change, keys, rows); });
}

void any_index::reserve(std::size_t entries) {
  allocation_bytes(owner(), entries, core().word_bytes() + sizeof(row));
  check_entry_count(entries);
  require_editable(core()).reserve(entries);
}

}  // namespace copse::detail
