#include "launch/signature.hpp"

#include <algorithm>
#include <array>
#include <string_view>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "memory/allocation.hpp"
#include "runtime/clhpp.hpp"
#include "runtime/status.hpp"

namespace copse::detail {
namespace {

using space = parameter::space;
using form = argument::form;

/// The name that the host gives to a parameter's type, or nothing for a type of the user's own.
std::string host_name(std::string_view type) {
  if (type.starts_with("copse_")) {
    return std::string(type == "copse_row" ? "uint" : type);
  }
  constexpr std::array scalars{"char", "uchar", "short", "ushort", "int",   "uint",
                               "long", "ulong", "half",  "float",  "double"};
  constexpr std::array widths{"", "2", "3", "4", "8", "16"};
  const std::string_view element = type.substr(0, type.find_first_of("0123456789"));
  const std::string_view width = type.substr(element.size());
  if (std::ranges::count(scalars, element) == 0 || std::ranges::count(widths, width) == 0) {
    return {};
  }
  // On the host, cl_half is an unsigned short, and cl_float3 is cl_float4.
  return std::string(element == "half" ? "ushort" : element).append(width == "3" ? "4" : width);
}

std::string spelled(const parameter& wanted) {
  constexpr std::array spaces{"", "global ", "constant ", "local "};
  return fmt::format("{}{}{}{}", spaces.at(static_cast<std::size_t>(wanted.place)),
                     wanted.read_only && wanted.place == space::global ? "const " : "", wanted.type,
                     wanted.place == space::value ? "" : "*");
}

std::string spelled(const argument& given) {
  const std::string type = given.type.empty() ? "a struct" : given.type;
  switch (given.kind) {
    case form::value:
      return "a value of " + type;
    case form::local:
    case form::local_per_item:
      return "local memory of " + type;
    case form::buffer:
      if (given.memory.empty()) {
        return "a cl_mem";
      }
      break;
    case form::svm:
    case form::array:
      break;
  }
  if (given.type.starts_with("copse_") && !given.type.starts_with("copse_pair_")) {
    return (type.starts_with("copse_dictionary_") ? "the dictionary " : "the index ") + type;
  }
  return fmt::format("{} {} {}", given.allowed == access::read ? "a read-only" : "a writable",
                     given.linked ? "arena pointer to" : "array of", type);
}

/// What the caller should do, or null if the argument suits the parameter.
const char* objection(const parameter& wanted, const argument& given) {
  const bool is_local = given.kind == form::local || given.kind == form::local_per_item;
  const bool is_memory = !is_local && given.kind != form::value;
  if (wanted.place == space::local && !is_local) {
    return "pass copse::local<T>(count)";
  }
  if (wanted.place == space::value && given.kind != form::value) {
    return "pass a value";
  }
  if ((wanted.place == space::global || wanted.place == space::constant) && !is_memory) {
    return "pass an array, an index, an arena pointer or a cl_mem";
  }
  if (!given.untyped) {
    const std::string expected = host_name(wanted.type);
    if (!expected.empty() && expected != given.type) {
      return "the types must be the same";
    }
  }
  if (given.allowed == access::read && !wanted.read_only) {
    return "declare the parameter const, or pass something writable";
  }
  return nullptr;
}

void check_owner(const context& device, const parameter& wanted, const argument& given) {
  if (given.kind == form::buffer && given.data != nullptr && !given.storage) {
    cl_mem buffer = *static_cast<const cl_mem*>(given.data);
    cl_context owner = device.native();
    if (buffer != nullptr) {
      check(clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &owner, nullptr),
            "clGetMemObjectInfo");
    }
    if (owner != device.native()) {
      throw usage_error("the cl_mem belongs to another cl_context; create it on context::native()");
    }
  }
  const access mode = wanted.read_only && !given.linked ? access::read : given.allowed;
  for (const auto& memory : given.memory) {
    memory->lend(device, mode);
  }
}

}  // namespace

signature read_signature(cl_kernel native) {
  const cl::Kernel kernel(native, true);
  signature result;
  cl_uint count = 0;
  check(kernel.getInfo(CL_KERNEL_FUNCTION_NAME, &result.name), "clGetKernelInfo");
  check(kernel.getInfo(CL_KERNEL_NUM_ARGS, &count), "clGetKernelInfo");
  for (cl_uint position = 0; position < count; ++position) {
    const auto ask = [&](cl_kernel_arg_info what, auto& answer) {
      check(kernel.getArgInfo(position, what, &answer), "clGetKernelArgInfo");
    };
    parameter found;
    cl_kernel_arg_address_qualifier address = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    ask(CL_KERNEL_ARG_NAME, found.name);
    ask(CL_KERNEL_ARG_TYPE_NAME, found.type);
    ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER, address);
    ask(CL_KERNEL_ARG_TYPE_QUALIFIER, qualifiers);
    found.place = address == CL_KERNEL_ARG_ADDRESS_GLOBAL     ? space::global
                  : address == CL_KERNEL_ARG_ADDRESS_CONSTANT ? space::constant
                  : address == CL_KERNEL_ARG_ADDRESS_LOCAL    ? space::local
                                                              : space::value;
    found.read_only =
        found.place == space::constant || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    if (found.type.ends_with('*')) {
      found.type.pop_back();
    }
    found.type.erase(found.type.find_last_not_of(' ') + 1);
    result.parameters.push_back(std::move(found));
  }
  return result;
}

std::string describe_argument(const signature& expected, std::size_t position) {
  return fmt::format("kernel '{}', argument {} ('{}')", expected.name, position,
                     expected.parameters[position].name);
}

void check_arguments(const context& device, const signature& expected,
                     std::span<const argument> arguments) {
  if (arguments.size() != expected.parameters.size()) {
    std::string list;
    for (const parameter& wanted : expected.parameters) {
      list += fmt::format("{}{} {}", list.empty() ? "" : ", ", spelled(wanted), wanted.name);
    }
    throw usage_error(fmt::format("kernel '{}': {} arguments given, but it takes {} ({})",
                                  expected.name, arguments.size(), expected.parameters.size(),
                                  list));
  }
  for (std::size_t position = 0; position < arguments.size(); ++position) {
    const parameter& wanted = expected.parameters[position];
    const argument& given = arguments[position];
    try {
      if (const char* advice = objection(wanted, given)) {
        throw usage_error(fmt::format("{} given, but the parameter is {}; {}", spelled(given),
                                      spelled(wanted), advice));
      }
      check_owner(device, wanted, given);
    } catch (const usage_error& problem) {
      throw usage_error(describe_argument(expected, position) + ": " + problem.what());
    }
  }
}

}  // namespace copse::detail
