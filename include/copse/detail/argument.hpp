#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace copse::detail {

class allocation;
struct block;

enum class access { read, write };

/// One kernel argument, without its C++ type. It borrows from the object it was made from.
struct argument {
  /// An `array` becomes `svm` or `buffer` at the launch, which knows whether it needs an address.
  enum class form { value, local, local_per_item, svm, buffer, array };

  form kind = form::value;
  /// The OpenCL C name of the value or of the elements; empty for a type of the user's own.
  std::string type{};
  /// The value, the SVM address, or the place of the `cl_mem`.
  const void* data = nullptr;
  /// The size of the value or of the local memory, or the offset into an array.
  std::size_t bytes = 0;
  /// Every allocation that the kernel can reach through `data`.
  std::vector<std::shared_ptr<allocation>> memory{};
  access allowed = access::write;
  /// The elements have no known type, so any will do.
  bool untyped = false;
  /// It holds pointers, so a `const` parameter does not keep the kernel from writing.
  bool linked = false;
  /// Keeps what `data` stands for from being reused, if its allocation moves meanwhile.
  std::shared_ptr<const block> storage{};
};

}  // namespace copse::detail
