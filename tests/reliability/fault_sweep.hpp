#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include <copse/context.hpp>

#include "driver/strict_driver.hpp"

namespace copse::test {

/// A context with its own queue, pool and failures, around the `cl_context` of `test_device()`.
context new_context_on_test_device();

/// One fault in one operation.
class trial {
 public:
  struct plan {
    /// None for a failure of `operator new`.
    std::optional<strict::fault> kind;
    const char* name;
    bool lasting = false;
  };

  trial(const plan& planned, std::size_t nth, const context& device);

  [[nodiscard]] const context& device() const { return device_; }

  /// Runs the operation under the fault, and checks that it throws the right error, if any.
  /// Gives whether it ran to its end.
  bool attempt(const std::function<void()>& operation);
  /// The same for an edit, after whose failure the container may refuse further use, unless the
  /// fault is one that always comes before the first write.
  bool attempt_edit(const std::function<void()>& operation);

  /// Checks that `is_right` gives true. It may throw only where the fault allows that.
  void inspect(const char* what, const std::function<bool()>& is_right) const;

  [[nodiscard]] bool struck() const { return host_struck_ || (fault_ && fault_->struck()); }

 private:
  plan plan_;
  std::size_t nth_;
  std::optional<strict::scoped_fault> fault_;
  context device_;
  bool host_struck_ = false;
  bool may_refuse_ = false;
};

/// Runs a scenario once for each call that its operation makes and each way that call can fail, and
/// checks that nothing leaks.
void for_every_fault(const std::string& name, const std::function<void(trial&)>& scenario);

}  // namespace copse::test
