#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <vector>

#include <copse/kernel.hpp>

namespace copse::detail {

/// One of the library's own programs, built on its first use in a context.
class library_program {
 public:
  struct number {
    std::string_view name;
    std::size_t value;
  };

  /// `files` are names in kernels/, compiled as one unit after `defines`. A single file without
  /// defines may share its program with others: see bundles.hpp.
  library_program(const context& device, std::initializer_list<std::string_view> files,
                  const std::vector<number>& defines = {});

  kernel operator[](std::string_view name) const;

 private:
  context device_;
  std::shared_ptr<built_program> built_;
};

/// `at_least(count)` on a queue of the library's own; null means the context's.
inline ndrange at_least_on(cl_command_queue queue, std::size_t count) {
  ndrange range = at_least(count);
  internals::of(range).queue = queue;
  return range;
}

}  // namespace copse::detail
