// Columns, and their ways to and from the device.

#include "columns.hpp"

#include <copse/detail/host_result.hpp>
#include <copse/error.hpp>

#include "algorithms/gather_text.hpp"
#include "column/checks.hpp"
#include "column/concatenate.hpp"
#include "memory/answer_room.hpp"
#include "memory/copy_crew.hpp"
#include "runtime/key_type.hpp"

namespace copse::python {
namespace {

using namespace detail;
using input_bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

shared_column of_numbers(const input_bytes& bytes, scalar type) {
  if (!is_number({type})) {
    throw usage_error("that is no type of number");
  }
  return {{{bytes.data(), nullptr, bytes.size() / bytes_of(type)}, {type}},
          std::make_shared<input_bytes>(bytes)};
}

shared_column of_text(const input_bytes& offsets, const input_bytes& characters) {
  const std::size_t count = offsets.size() / sizeof(std::uint64_t);
  if (count == 0) {
    throw usage_error("strings need one more offset than there are strings");
  }
  return {{{offsets.data(), nullptr, count - 1},
           {scalar::text},
           {characters.data(), nullptr, characters.size()}},
          std::make_shared<std::pair<input_bytes, input_bytes>>(offsets, characters)};
}

shared_column slice(shared_column whole, std::size_t first, std::size_t count) {
  typed_column& view = whole.view;
  first = std::min(first, view.size);
  view.size = std::min(count, view.size - first);
  if (view.device != nullptr) {
    view.first += first;
  } else {
    view.host = static_cast<const std::byte*>(view.host) + first * bytes_of(view.type);
  }
  return whole;
}

/// Its offsets and its bytes.
std::pair<shared_column, shared_column> text_parts(const shared_column& text) {
  check_type(text.view.type, {scalar::text}, "elements");
  typed_column offsets{raw_column(text.view), {scalar::u64}};
  ++offsets.size;
  return {{offsets, text.owner}, {{text.view.characters, {scalar::u8}}, text.owner}};
}

void copy_out(const context& device, const typed_column& source, const output_bytes& out,
              delivery form) {
  const bool widened = form == delivery::widened;
  check_column(source, widened ? row_type : source.type, "elements");
  void* target =
      output_in(device, out, source.size, widened ? key_type{scalar::i64} : source.type).host;
  const std::size_t width = bytes_of(source.type);
  if (source.size == 0) {
    return;
  }
  if (source.device != nullptr && device.device().kind == device_kind::cpu &&
      threads_for(source.size * width) > 1) {
    // The driver would copy on one thread.
    const mapping shown = source.device->map(access::read, source.first, source.size);
    return copy_crew::run(device, shown.bytes(), true, [&](copy_crew& crew) {
      crew.unstage(target, shown.data(), shown.bytes(), form);
      crew.finish(crew.queued());
    });
  }
  (source.device != nullptr ? region(source.device->memory()).from(source.first * width)
                            : region::of(device, source, width))
      .download(target, source.size * width, form);
}

}  // namespace

shared_column::shared_column(column_buffers parts, key_type type) {
  const auto held = std::make_shared<column_buffers>(std::move(parts));
  view = {{nullptr, &held->elements, held->elements.size()}, type};
  if (held->characters) {
    --view.size;
    view.characters = {nullptr, &*held->characters, held->characters->size()};
  }
  owner = held;
}

std::vector<typed_column> views_of(const column_list& columns) {
  std::vector<typed_column> views;
  for (const shared_column& one : columns) {
    views.push_back(one.view);
  }
  return views;
}

typed_output output_in(const context& device, const output_bytes& out, std::size_t size,
                       key_type type) {
  if (out.size() != size * bytes_of(type)) {
    throw usage_error("the output has another size than the answers");
  }
  provide_pages(device, out.data(), out.size());
  return {{out.data(), nullptr, size}, type};
}

void bind_columns(nb::module_& core) {
  nb::enum_<scalar>(core, "Scalar")
      .value("none", scalar::none)
      .value("uint8", scalar::u8)
      .value("int8", scalar::i8)
      .value("uint16", scalar::u16)
      .value("int16", scalar::i16)
      .value("uint32", scalar::u32)
      .value("int32", scalar::i32)
      .value("uint64", scalar::u64)
      .value("int64", scalar::i64)
      .value("float32", scalar::f32)
      .value("float64", scalar::f64)
      .value("text", scalar::text);

  nb::class_<shared_column>(core, "Data")
      .def_static("of_numbers", of_numbers)
      .def_static("of_text", of_text)
      .def("__len__", [](const shared_column& self) { return self.view.size; })
      .def_prop_ro("on_device",
                   [](const shared_column& self) { return self.view.device != nullptr; })
      .def_prop_ro("scalars",
                   [](const shared_column& self) {
                     return std::pair(self.view.type.first, self.view.type.second);
                   })
      .def("slice", slice)
      .def("text_parts", text_parts);

  core.def("copy_out", [](locked_context& owner, const shared_column& source,
                          const output_bytes& out, bool widened) {
    call(owner, [&] {
      copy_out(owner.device, source.view, out, widened ? delivery::widened : delivery::as_they_are);
    });
  });
  core.def("require_host_room", [](locked_context& owner, std::uint64_t bytes) {
    call(owner, [&] { require_host_room(owner.device, bytes); });
  });
  core.def("concatenate", [](locked_context& owner, const column_list& columns) {
    return call(owner, [&] {
      column_buffers whole = concatenate(owner.device, views_of(columns));
      return shared_column(std::move(whole), columns[0].view.type);
    });
  });
  core.def("zeros", [](locked_context& owner, std::size_t size, scalar type) {
    return call(owner, [&] {
      const bool text = type == scalar::text;
      return shared_column(
          column_buffers{
              buffer::zeroed(owner.device, bytes_of(type), size + (text ? 1 : 0), sharing::coarse),
              text ? std::optional(buffer(owner.device, 1, 0)) : std::nullopt},
          {type});
    });
  });
  core.def("resolve_views",
           [](locked_context& owner, const shared_column& views, const column_list& buffers) {
             return call(owner, [&] {
               return shared_column(resolve_views(owner.device, views.view, views_of(buffers)));
             });
           });
}

}  // namespace copse::python
