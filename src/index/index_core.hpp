#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include <copse/detail/any_index.hpp>

#include "algorithms/sort.hpp"
#include "column/words.hpp"
#include "index/descriptor.hpp"
#include "index/index_memory.hpp"
#include "launch/library_program.hpp"

namespace copse::detail {

/// What a container adds to the plumbing that all share: its layout, on the host.
class index_core {
 public:
  index_core(const context& device, const index_descriptor& kind, key_type type)
      : kind_(kind), type_(type), memory_(device) {}
  index_core(const index_core&) = delete;
  index_core& operator=(const index_core&) = delete;
  virtual ~index_core() = default;

  [[nodiscard]] const context& owner() const noexcept { return memory_.owner(); }
  [[nodiscard]] const index_descriptor& kind() const noexcept { return kind_; }
  [[nodiscard]] key_type type() const noexcept { return type_; }
  [[nodiscard]] std::uint32_t codec() const noexcept { return codec_of(type_); }
  [[nodiscard]] std::size_t word_bytes() const noexcept { return bytes_of(type_); }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t bytes() const noexcept { return memory_.bytes(); }

  [[nodiscard]] std::string_view name() const noexcept { return kind_.name; }
  /// The kernels of `file`, on this layout and width.
  [[nodiscard]] library_program kernels(std::string_view file,
                                        std::vector<library_program::number> defines = {}) const;
  [[nodiscard]] virtual argument as_argument() const { return memory_.as_argument(); }

  /// The start of the index, if every search reads all over it and the layout can search a copy.
  struct hot_start {
    std::size_t bytes = 0;
    std::size_t steps = 0;
    std::size_t leaves = 0;
  };
  [[nodiscard]] virtual hot_start hot() const noexcept { return {}; }

  [[nodiscard]] virtual std::uint32_t answer_one(query asked, const void* keys) const = 0;
  virtual void verify() const = 0;
  /// In key order if the index has one.
  [[nodiscard]] virtual word_entries entries() const;
  /// Fills room for `size()` entries, for an ordered index that is not empty. Only enqueues.
  event list_entries(word_entries& room) const;
  /// Room for `size()` entries.
  [[nodiscard]] word_entries entry_scratch() const;

  /// Writes `size()` keys and rows, in key order.
  void copy_entries(void* keys, row* rows) const;
  /// These three go by the entries, unless the container has more to it.
  [[nodiscard]] virtual std::unique_ptr<index_core> clone() const;
  virtual void save(const std::filesystem::path& path, std::string_view note) const;
  [[nodiscard]] virtual match_buffers range(raw_column low, raw_column high) const;

  /// For editable indexes. Rows have been checked, and a batch is not empty.
  virtual std::size_t apply_one(edit change, const void* key, row value);
  virtual std::size_t apply(edit /*change*/, raw_column /*keys*/, raw_column /*rows*/) { return 0; }
  virtual void reserve(std::size_t /*entries*/) {}

  /// An edit sets this before its first write to the memory in use, unless nothing can fail from
  /// there on. It is cleared when the edit returns.
  bool broken = false;

 protected:
  /// For `verify`.
  void require(bool holds, const char* invariant) const;

  const index_descriptor& kind_;
  key_type type_;
  index_memory memory_;
  std::size_t size_ = 0;
};

/// The host's searches, by the functions that kernels use.
template <class Layout, class Word>
class layout_core : public index_core {
 public:
  using index_core::index_core;

  [[nodiscard]] std::uint32_t answer_one(query asked, const void* keys) const override {
    const auto lock = memory_.read_on_host();
    const Word key = encoded<Word>(keys, 0, codec());
    if constexpr (requires { Layout::count_range(header(), key, key); }) {
      if (asked == query::count_range) {
        return Layout::count_range(header(), key, encoded<Word>(keys, 1, codec()));
      }
    }
    const std::uint32_t answer = Layout::answer(header(), static_cast<std::uint32_t>(asked), key);
    return asked == query::contains ? std::uint32_t{answer != npos} : answer;
  }

 protected:
  /// The memory must be on the host.
  [[nodiscard]] typename Layout::header* header() const {
    return reinterpret_cast<typename Layout::header*>(memory_.start());
  }
};

/// `Core` for the width of the entries' words.
template <template <class> class Core>
std::unique_ptr<index_core> make_core(const index_descriptor& kind, key_type type,
                                      word_entries entries) {
  const context device = entries.words.owner();
  return with_word(entries.word_bytes, [&](auto word) -> std::unique_ptr<index_core> {
    return std::make_unique<Core<decltype(word)>>(device, kind, type, std::move(entries));
  });
}

}  // namespace copse::detail
