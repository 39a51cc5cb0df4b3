#include "runtime/key_type.hpp"

#include <array>

namespace copse::detail {

std::string name_of(key_type type) {
  constexpr std::array names{"untyped", "u32", "i32", "f32", "u64", "i64",
                             "f64",     "u8",  "i8",  "u16", "i16", "string"};
  const std::string first = names.at(static_cast<std::size_t>(type.first));
  return type.second == scalar::none ? first : first + "_" + name_of({type.second});
}

std::string opencl_name(key_type type) {
  constexpr std::array names{"",       "uint",  "int",  "float",  "ulong", "long",
                             "double", "uchar", "char", "ushort", "short"};
  return type.second == scalar::none ? names.at(static_cast<std::size_t>(type.first))
                                     : "copse_pair_" + name_of(type);
}

}  // namespace copse::detail
