#include <copse/detail/any_index.hpp>

#include <fmt/core.h>

#include <copse/detail/host_result.hpp>
#include <copse/error.hpp>

#include "index/batch_search.hpp"
#include "index/entries.hpp"
#include "index/index_core.hpp"
#include "io/entry_file.hpp"
#include "memory/allocation.hpp"
#include "runtime/fork_guard.hpp"

namespace copse::detail {
namespace {

std::unique_ptr<index_core> build(index_kind kind, key_type type, word_entries entries) {
  switch (kind) {
    case index_kind::bst:
      return make_bst(type, std::move(entries));
    case index_kind::btree:
      return make_btree(type, std::move(entries));
    case index_kind::hash_table:
      return make_hash_table(type, std::move(entries));
    case index_kind::sorted_index:
    case index_kind::compact_index:
      break;
  }
  return make_sorted_index(kind, type, std::move(entries));
}

/// Only an edit that comes to its end makes the index whole again after its first write.
template <class Edit>
std::size_t guarded(index_core& core, Edit change) {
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

any_index::any_index(const context& device, index_kind kind, key_type type, column keys,
                     std::optional<column> rows) {
  check_entry_count(keys.size);
  if (rows && check_rows(device, *rows, keys.size)) {
    rows.reset();
  }
  core_ = build(kind, type, entries_of(device, type, keys, rows));
}

any_index::any_index(std::unique_ptr<index_core> core) : core_(std::move(core)) {}
any_index::any_index(any_index&&) noexcept = default;
any_index& any_index::operator=(any_index&&) noexcept = default;
any_index::~any_index() = default;

any_index any_index::load(const context& device, index_kind kind, key_type type,
                          const std::filesystem::path& path) {
  const saved_entries saved = read_entries(path, type);
  const column rows{saved.rows.data(), nullptr, saved.size};
  return {device, kind, type, column{saved.keys.data(), nullptr, saved.size},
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

any_index any_index::clone() const {
  return any_index(build(core().kind(), core().type(), core().entries()));
}

void any_index::copy_entries(void* keys, row* rows) const {
  decode_entries(sort(core().entries()), core().type(), keys, rows);
}

void any_index::save(const std::filesystem::path& path) const {
  saved_entries saved{size(), host_result<std::byte>(owner(), size() * core().word_bytes()),
                      host_result<row>(owner(), size())};
  copy_entries(saved.keys.data(), saved.rows.data());
  write_entries(path, core().type(), std::move(saved));
}

argument any_index::as_argument() const {
  argument typed = core().as_argument();
  typed.type = fmt::format("copse_{}_{}", core().name(), name_of(core().type()));
  typed.untyped = false;
  return typed;
}

std::uint32_t any_index::answer_one(query asked, const void* keys) const {
  return core().answer_one(asked, keys);
}

event any_index::answer(query asked, std::span<const column> keys, output_column out) const {
  return search_batch(core(), asked, keys, out);
}

match_buffers any_index::range(column low, column high) const {
  return search_ranges(core(), low, high);
}

std::size_t any_index::apply_one(edit change, const void* key, row value) {
  check_rows(owner(), {&value, nullptr, 1}, 1);
  return guarded(core(), [&] { return core_->apply_one(change, key, value); });
}

std::size_t any_index::apply(edit change, column keys, column rows) {
  if (keys.device != nullptr) {
    keys.device->memory()->lend(owner(), access::read);
  }
  if (change != edit::erase) {
    check_rows(owner(), rows, keys.size);
  }
  return guarded(core(), [&] { return keys.size == 0 ? 0 : core_->apply(change, keys, rows); });
}

void any_index::reserve(std::size_t entries) {
  allocation_bytes(owner(), entries, core().word_bytes() + sizeof(row));
  check_entry_count(entries);
  core().reserve(entries);
}

}  // namespace copse::detail
