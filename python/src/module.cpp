// copse._core: the untyped core of the library, for the package's own use.

#include <cstring>

#include <fmt/core.h>
#include <nanobind/stl/shared_ptr.h>
#include <copse/arithmetic.hpp>
#include <copse/detail/first_run.hpp>
#include <copse/device.hpp>
#include <copse/error.hpp>
#include <copse/table.hpp>
#include <copse/version.hpp>

#include "columns.hpp"
#include "memory/cuda_exchange.hpp"
#include "points.hpp"
#include "runtime/discovery.hpp"

namespace copse::python {
namespace {

void raise_as(const char* kind, const char* message) {
  // A message may hold a path or a compiler's log, in any encoding.
  const nb::object raised = nb::module_::import_("copse._errors")
                                .attr("translated")(kind, nb::bytes(message, std::strlen(message)));
  PyErr_SetObject(raised.type().ptr(), raised.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const type_error& cause) {
    raise_as("type", cause.what());
  } catch (const row_error& cause) {
    raise_as("row", cause.what());
  } catch (const name_error& cause) {
    raise_as("name", cause.what());
  } catch (const overflow_error& cause) {
    raise_as("overflow", cause.what());
  } catch (const division_error& cause) {
    raise_as("division", cause.what());
  } catch (const usage_error& cause) {
    raise_as("usage", cause.what());
  } catch (const out_of_memory& cause) {
    raise_as("memory", cause.what());
  } catch (const std::bad_alloc&) {
    raise_as("memory", "the host is out of memory");
  } catch (const file_error& cause) {
    raise_as("file", cause.what());
  } catch (const build_error& cause) {
    raise_as("build", cause.what());
  } catch (const error& cause) {
    raise_as("device", cause.what());
  }
}

auto fields_of(const device_info& device) {
  const char* kind = device.kind == device_kind::gpu   ? "gpu"
                     : device.kind == device_kind::cpu ? "cpu"
                                                       : "other";
  return std::tuple(device.number, device.name, device.platform, kind, device.memory,
                    device.why_unusable);
}

void bind_contexts(nb::module_& core) {
  nb::class_<locked_context>(core, "Context")
      .def_static("open",
                  [](std::string_view selector) {
                    std::shared_ptr<locked_context> opened;
                    without_gil([&] { opened = std::make_shared<locked_context>(selector); });
                    return opened;
                  })
      .def("device", [](const locked_context& self) { return fields_of(self.device.device()); })
      .def("warm",
           [](locked_context& self) {
             without_gil([&] { detail::warm_caches(self.device.device()); });
           })
      .def("wait", [](locked_context& self) {
        call(self, [&] {
          self.device.wait();
          detail::free_dropped(self.device);
        });
      });
  core.def("search_for_drivers_under", [](const std::vector<nb::bytes>& paths) {
    std::vector<std::string> prefixes;
    prefixes.reserve(paths.size());
    for (const nb::bytes& path : paths) {
      prefixes.emplace_back(path.c_str(), path.size());
    }
    detail::search_for_drivers_under(std::move(prefixes));
  });
  core.def("fallback_warning", [] {
    std::string warning;
    without_gil([&] { warning = fallback_warning(); });
    // It may hold a path, in any encoding.
    return nb::bytes(warning.data(), warning.size());
  });
  core.def("devices", [] {
    std::vector<decltype(fields_of({}))> all;
    without_gil([&] {
      for (const device_info& device : devices()) {
        all.push_back(fields_of(device));
      }
    });
    return all;
  });
}

}  // namespace
}  // namespace copse::python

NB_MODULE(_core, core) {  // NOLINT(performance-unnecessary-value-param)
  using namespace copse::python;
  // Daemon threads rightly hold objects at the exit.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  destroy_contexts_at_exit();
  end_calls_at_exit();
  show_compiling();
  core.attr("version") =
      fmt::format("{}.{}.{}", COPSE_VERSION_MAJOR, COPSE_VERSION_MINOR, COPSE_VERSION_PATCH);
  bind_contexts(core);
  bind_columns(core);
  bind_objects(core);
  bind_groups(core);
  bind_windows(core);
  bind_verbs(core);
  bind_arrays(core);
  bind_joins(core);
  bind_ranges(core);
  bind_tables(core);
  bind_containers(core);
  bind_points(core);
  bind_tensors(core);
  bind_programs(core);
}
