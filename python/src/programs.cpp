// Users' own kernels.

#include <deque>
#include <map>
#include <variant>

#include <nanobind/stl/map.h>
#include <nanobind/stl/variant.h>
#include <copse/error.hpp>
#include <copse/kernel.hpp>

#include "column/moves.hpp"
#include "columns.hpp"
#include "containers.hpp"
#include "launch/built_program.hpp"
#include "points.hpp"
#include "runtime/key_type.hpp"

namespace copse::python {
namespace {

using namespace detail;

/// A column on the host stands for its one value.
using given_argument = std::variant<const guarded_column*, const guarded_index*,
                                    const guarded_points*, const guarded_dictionary*>;

argument argument_for(const given_argument& given, std::deque<shared_column>& kept) {
  if (const auto* const* index = std::get_if<const guarded_index*>(&given)) {
    return (*index)->inner.as_argument();
  }
  if (const auto* const* dictionary = std::get_if<const guarded_dictionary*>(&given)) {
    return (*dictionary)->inner.index.as_argument();
  }
  if (const auto* const* points = std::get_if<const guarded_points*>(&given)) {
    return (*points)->inner.as_argument();
  }
  const column& values = std::get<const guarded_column*>(given)->inner;
  const shared_column& view =
      kept.emplace_back(values.on_device() ? readable_values(values) : host_values(values));
  if (!is_number(view.type) || (view.device == nullptr && view.size != 1)) {
    throw usage_error("a kernel takes numbers, and arrays of them on the device");
  }
  return view.device != nullptr
             ? view.device->as_argument(opencl_name(view.type), access::write, view.first)
             : argument{argument::form::value, opencl_name(view.type), view.host,
                        bytes_of(view.type)};
}

extent extent_from(const std::vector<std::size_t>& sizes) {
  extent result;
  for (const std::size_t size : sizes) {
    result.sizes.at(result.dimensions++) = size;
  }
  return result;
}

void launch(const kernel& self, locked_context& owner, const std::vector<std::size_t>& global,
            const std::vector<std::size_t>& local, const std::vector<given_argument>& given) {
  ndrange range(0);
  internals::of(range) = {extent_from(global), extent_from(local)};
  call<call_kind::writing>(owner, [&] {
    std::deque<shared_column> kept;
    std::vector<argument> arguments;
    arguments.reserve(given.size());
    for (const given_argument& one : given) {
      arguments.push_back(argument_for(one, kept));
    }
    internals::launch(self, range, std::span(arguments));
  });
}

/// The name and the type of each.
std::vector<std::pair<std::string, std::string>> parameters_of(const kernel& self) {
  std::vector<std::pair<std::string, std::string>> list;
  for (const parameter& one : internals::of(self)->expected.parameters) {
    list.emplace_back(one.name, one.place == parameter::space::value ? one.type : one.type + "*");
  }
  return list;
}

}  // namespace

void bind_programs(nb::module_& core) {
  nb::class_<kernel>(core, "Kernel").def("parameters", parameters_of).def("launch", launch);
  core.def("build_kernels", [](locked_context& owner, const std::string& source,
                               const std::map<std::string, std::string>& defines) {
    return call(owner, [&] {
      const program built(owner.device, source, {.defines = defines, .plain_arguments = true});
      std::map<std::string, kernel> kernels;
      for (const std::string& name : built.kernel_names()) {
        kernels.emplace(name, kernel(built, name));
      }
      return kernels;
    });
  });
}

}  // namespace copse::python
