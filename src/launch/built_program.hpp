#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <copse/program.hpp>

#include "launch/expansion.hpp"
#include "launch/signature.hpp"
#include "launch/work_size.hpp"
#include "runtime/clhpp.hpp"

namespace copse::detail {

struct kernel_instance {
  cl::Kernel native;
  bool has_indirect_pointers = false;
};

struct kernel_state {
  cl::Program program;
  /// The instance for launches without a `cl_mem`.
  cl::Kernel native;
  signature expected;
  kernel_limits limits;
  /// The time of a user's kernel cannot be told from its arguments.
  std::atomic<bool> of_library = false;
  /// Whether it is the library's, and finds its place in a range that is `folded`.
  std::atomic<bool> foldable = false;

  /// Held from the first argument to the enqueue: a `cl_kernel` has one set of arguments.
  std::mutex mutex;
  bool launched = false;
  /// NVIDIA's driver refuses a `cl_mem` for an argument that was once an SVM pointer. So there is
  /// one `cl_kernel` for each set of positions that take a `cl_mem`.
  std::map<std::vector<std::size_t>, kernel_instance> instances;

  kernel_instance& instance_for(const std::vector<std::size_t>& buffer_positions);
};

/// A compiled program and its kernels.
class built_program {
 public:
  built_program(cl::Program native, cl_device_id device, const std::vector<signature>& signatures);

  [[nodiscard]] cl_program native() const noexcept { return native_(); }
  [[nodiscard]] std::vector<std::string> kernel_names() const;
  /// Throws `usage_error` if there is none of this name.
  [[nodiscard]] std::shared_ptr<kernel_state> kernel_named(std::string_view name) const;

 private:
  cl::Program native_;
  std::map<std::string, std::shared_ptr<kernel_state>, std::less<>> kernels_;
};

}  // namespace copse::detail
