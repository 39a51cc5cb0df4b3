#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include <copse/dictionary.hpp>

namespace tools {

/// Keys of any number of columns of one type.
template <class K>
struct key_columns {
  explicit key_columns(std::size_t count) : columns(count) {}

  std::vector<std::vector<K>> columns;
  /// One for each row. Two rows match only if these are equal too.
  std::vector<copse::row> kinds;

  [[nodiscard]] std::size_t size() const { return kinds.size(); }
  /// For a check on the CPU.
  [[nodiscard]] std::pair<copse::row, std::vector<K>> at(std::size_t row) const {
    std::vector<K> key;
    for (const std::vector<K>& column : columns) {
      key.push_back(column[row]);
    }
    return {kinds[row], key};
  }
};

/// Numbers such keys. A dictionary's columns are fixed when it is compiled, so each column has its
/// own, of the code so far and its value.
template <class K>
class key_codes {
 public:
  key_codes(const copse::context& device, const key_columns<K>& known)
      : known_(device, known.kinds) {
    for (const std::vector<K>& column : known.columns) {
      known_ = steps_.emplace_back(device).insert(known_, column);
    }
  }

  /// The codes of the rows that it was made from.
  [[nodiscard]] const copse::array<copse::row>& known() const { return known_; }

  /// A key that those lack gets a code that they lack too.
  [[nodiscard]] copse::array<copse::row> find(const key_columns<K>& keys) const {
    copse::array<copse::row> codes(known_.context(), keys.kinds);
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      codes = steps_[i].find(codes, keys.columns[i]);
    }
    return codes;
  }

 private:
  copse::array<copse::row> known_;
  std::vector<copse::dictionary<copse::row, K>> steps_;
};

}  // namespace tools
