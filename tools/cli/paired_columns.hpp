#pragma once

#include <string>
#include <vector>

#include "cli/command_line.hpp"

namespace cli {

/// Columns that a join pairs, given as `--NAME` where both files call them the same, or as
/// `--left-NAME` and `--right-NAME`. Each may be repeated.
class paired_columns {
 public:
  paired_columns(command_line& line, const std::string& name, const std::string& help)
      : name_(name) {
    line.repeated_option("--" + name, both_, help);
    line.repeated_option("--left-" + name, left_, "The same, if LEFT has another name for it");
    line.repeated_option("--right-" + name, right_, "Its name in RIGHT");
  }

  /// These two are for after parsing.
  [[nodiscard]] std::vector<std::string> left() const { return with_shared(left_); }
  [[nodiscard]] std::vector<std::string> right() const { return with_shared(right_); }

 private:
  [[nodiscard]] std::vector<std::string> with_shared(std::vector<std::string> own) const {
    if (left_.size() != right_.size()) {
      command_line::refuse("give one --right-" + name_ + " for each --left-" + name_);
    }
    own.insert(own.begin(), both_.begin(), both_.end());
    return own;
  }

  std::string name_;
  std::vector<std::string> both_;
  std::vector<std::string> left_;
  std::vector<std::string> right_;
};

}  // namespace cli
