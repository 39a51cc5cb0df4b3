#pragma once

#include <span>
#include <string>
#include <vector>

#include <copse/context.hpp>
#include <copse/detail/argument.hpp>

namespace copse::detail {

struct parameter {
  enum class space { value, global, constant, local };

  std::string name;
  /// The value's or the elements' type, as the driver spells it.
  std::string type;
  space place = space::value;
  bool read_only = false;
};

struct signature {
  std::string name;
  std::vector<parameter> parameters;
};

/// Only a kernel built from source has one.
signature read_signature(cl_kernel native);

/// Throws `usage_error` unless the arguments suit the parameters and the device may use their
/// memory now.
void check_arguments(const context& device, const signature& expected,
                     std::span<const argument> arguments);

/// Such as "kernel 'blur', argument 2 ('tile')". Arguments count from 0, as in OpenCL.
std::string describe_argument(const signature& expected, std::size_t position);

}  // namespace copse::detail
