#include <copse/detail/any_dictionary.hpp>

#include <vector>

#include <fmt/core.h>

#include <copse/detail/host_result.hpp>
#include <copse/error.hpp>

#include "column/checks.hpp"
#include "column/counted_columns.hpp"
#include "column/output_place.hpp"
#include "index/dictionary/code_table.hpp"
#include "index/dictionary/kernel_copy.hpp"
#include "io/column_file.hpp"
#include "io/file_frame.hpp"
#include "runtime/fork_guard.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {

struct any_dictionary::content {
  context device;
  record_layout layout;
  code_table table;
  bool broken = false;
  std::unique_ptr<kernel_copy> for_kernels = std::make_unique<kernel_copy>();

  void check(std::span<const typed_column> key, const typed_output& codes) const {
    check_key(key);
    if (key.size() != layout.types().size()) {
      throw usage_error(fmt::format("a key of {} given, but the dictionary's has {}",
                                    counted_columns(key.size()), layout.types().size()));
    }
    check_column(codes, key_type_of<row>(), "codes");
    for (std::size_t i = 0; i < key.size(); ++i) {
      check_type(key[i].type, layout.types()[i], fmt::format("keys in column {}", i));
      check_output(key[i], bytes_of(key[i].type), codes, sizeof(row));
      check_readable(device, key[i]);
    }
  }

  /// Calls `answer(records, codes, first_row)` on a piece at a time.
  template <class Answer>
  void stream(std::span<const typed_column> key, const typed_output& codes, Answer answer) const {
    // A row's record, its code, its flag, and its place among the new keys with their offsets.
    const std::size_t scratch_bytes =
        (key.size() > 1 ? layout.fixed_bytes() : 0) + (layout.has_text() ? 32 : 9);
    for_each_piece(device, key, scratch_bytes,
                   [&](std::size_t first, std::span<const device_column> piece) {
                     const output_place place(
                         device, part_of(codes, first, piece[0].size, sizeof(row)), sizeof(row));
                     answer(layout.pack(piece), place.memory(), first);
                     place.finish();
                   });
  }
};

namespace {

std::span<const key_type> checked_types(std::span<const key_type> types) {
  const std::uint64_t offset = 0;
  std::vector<typed_column> empty;
  for (const key_type type : types) {
    empty.push_back({{&offset}, type});
  }
  check_key(empty);
  return types;
}

std::vector<std::byte> content_of(const buffer& elements) {
  auto bytes = host_result<std::byte>(elements.owner(), elements.size() * elements.element_bytes());
  elements.copy_out(0, elements.size(), bytes.data());
  return bytes;
}

}  // namespace

any_dictionary::any_dictionary(const context& device, std::span<const key_type> types) {
  const record_layout layout(checked_types(types));
  content_ = std::make_unique<content>(content{device, layout, code_table(device, layout)});
}

any_dictionary::any_dictionary(std::unique_ptr<content> made) : content_(std::move(made)) {}
any_dictionary::any_dictionary(any_dictionary&&) noexcept = default;
any_dictionary& any_dictionary::operator=(any_dictionary&&) noexcept = default;
any_dictionary::~any_dictionary() = default;

any_dictionary any_dictionary::load(const context& device, std::span<const key_type> types,
                                    const std::filesystem::path& path) {
  const saved_columns saved =
      read_columns(path, {saved_container::dictionary}, checked_types(types));
  std::vector<typed_column> key;
  for (const saved_column& one : saved.columns) {
    key.push_back({{one.elements.data(), nullptr, saved.size},
                   one.type,
                   {one.characters.data(), nullptr, one.characters.size()}});
  }
  any_dictionary loaded(device, types);
  buffer codes(device, sizeof(row), saved.size);
  loaded.reserve(saved.size);
  loaded.insert(key, {{nullptr, &codes, saved.size}, key_type_of<row>()});
  if (loaded.size() != saved.size) {
    refuse_file(path, "it is damaged: a dictionary has each key once, but it repeats one");
  }
  return loaded;
}

any_dictionary::content& any_dictionary::whole() const {
  require_unforked();
  if (!content_) {
    throw usage_error("this dictionary has been moved from; assign to it before using it");
  }
  if (content_->broken) {
    throw device_error(
        "an insert into this dictionary failed and could not be undone; build it again",
        CL_INVALID_OPERATION);
  }
  return *content_;
}

const context& any_dictionary::owner() const { return whole().device; }

std::size_t any_dictionary::size() const noexcept {
  return content_ ? content_->table.keys().size() : 0;
}

std::size_t any_dictionary::bytes() const noexcept {
  return content_ ? content_->table.bytes() + content_->for_kernels->bytes() : 0;
}

void any_dictionary::verify() const {
  if (!whole().table.is_sound()) {
    throw error("this dictionary is corrupt: a search for one of its keys does not give its code");
  }
}

any_dictionary any_dictionary::clone() const {
  return any_dictionary(
      std::make_unique<content>(content{owner(), whole().layout, whole().table.clone()}));
}

void any_dictionary::save(const std::filesystem::path& path,
                          std::span<const std::string> notes) const {
  saved_columns saved{saved_container::dictionary, size(), {}};
  for (const key_type type : whole().layout.types()) {
    const std::size_t position = saved.columns.size();
    const column_buffers column = keys(position);
    saved.columns.push_back(
        {type, content_of(column.elements),
         column.characters ? content_of(*column.characters) : std::vector<std::byte>(),
         position < notes.size() ? notes[position] : ""});
  }
  write_columns(path, std::move(saved));
}

argument any_dictionary::as_argument() const {
  const content& own = whole();
  return own.for_kernels->as_argument(own.layout, own.table);
}

void any_dictionary::find(std::span<const typed_column> key, const typed_output& codes) const {
  const content& own = whole();
  own.check(key, codes);
  own.stream(key, codes, [&](const records& batch, const region& out, std::size_t) {
    own.table.find(batch, out);
  });
}

void any_dictionary::insert(std::span<const typed_column> key, const typed_output& codes,
                            buffer* firsts, std::size_t base) {
  content& own = whole();
  own.check(key, codes);
  if (firsts != nullptr) {
    check_row_count(base + key[0].size);
  }
  code_table changed = own.table;
  try {
    own.stream(key, codes, [&](const records& batch, const region& out, std::size_t first) {
      changed.insert(batch, out, {firsts, static_cast<row>(base + first)}, own.broken);
    });
    own.device.wait();
  } catch (...) {
    if (own.broken) {
      try {
        own.table.restore();
        own.device.wait();
      } catch (const out_of_memory& cause) {
        // That type would promise that nothing has changed.
        throw device_error(cause.what(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
      }
      own.broken = false;
    }
    throw;
  }
  if (changed.keys().size() != own.table.keys().size()) {
    own.for_kernels->drop();
  }
  own.table = std::move(changed);
  own.broken = false;
}

void any_dictionary::reserve(std::size_t keys) {
  code_table changed = whole().table;
  changed.reserve(keys);
  whole().table = std::move(changed);
}

column_buffers any_dictionary::keys(std::size_t column) const {
  const content& own = whole();
  if (column >= own.layout.types().size()) {
    throw usage_error(fmt::format("column {} asked for, but the dictionary's key has {}", column,
                                  own.layout.types().size()));
  }
  return own.layout.unpack(own.table.keys().all(), column);
}

}  // namespace copse::detail
