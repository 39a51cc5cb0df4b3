#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tools {

/// Many short texts, in one allocation.
class text_list {
 public:
  void push_back(std::string_view text) {
    characters_ += text;
    offsets_.push_back(characters_.size());
  }
  void clear() {
    characters_.clear();
    offsets_.resize(1);
  }

  std::string_view operator[](std::size_t i) const {
    return std::string_view(characters_).substr(offsets_[i], offsets_[i + 1] - offsets_[i]);
  }
  [[nodiscard]] std::size_t size() const { return offsets_.size() - 1; }
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] const std::string& characters() const { return characters_; }
  [[nodiscard]] const std::vector<std::size_t>& offsets() const { return offsets_; }

  /// Whether it holds enough lines for one search: so many that a launch costs nothing beside
  /// parsing them, or so long that more would waste memory.
  [[nodiscard]] bool fills_batch() const {
    return size() >= std::size_t{1} << 18U || characters_.size() >= std::size_t{1} << 25U;
  }

 private:
  std::string characters_;
  std::vector<std::size_t> offsets_{0};
};

}  // namespace tools
