#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace copse::detail {

class allocation;

enum class access { read, write };

/// One kernel argument, without its C++ type. It borrows from the object it was made from.
struct argument {
  enum class form { value, local, local_per_item, svm, buffer };

  form kind = form::value;
  /// The OpenCL C name of the value or of the elements; empty for a type of the user's own.
  std::string type{};
  /// The value, the SVM address, or the place of the `cl_mem`.
  const void* data = nullptr;
  /// The size of the value or of the local memory.
  std::size_t bytes = 0;
  /// Every allocation that the kernel can reach through `data`.
  std::vector<std::shared_ptr<allocation>> memory{};
  access allowed = access::write;
  /// The elements have no known type, so any will do.
  bool untyped = false;
  /// It holds pointers, so a `const` parameter does not keep the kernel from writing.
  bool linked = false;
};

}  // namespace copse::detail
