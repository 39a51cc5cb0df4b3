// Columns, from and to the memory of NumPy's arrays.

#include "columns.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "algorithms/cast.hpp"
#include "algorithms/column_rows.hpp"
#include "algorithms/masks.hpp"
#include "column/moves.hpp"
#include "memory/answer_room.hpp"
#include "memory/cuda_exchange.hpp"
#include "table/categories.hpp"

namespace copse::python {
namespace {

using namespace detail;
using held = const guarded_column&;
/// A row of bytes for each element.
using element_bytes = nb::ndarray<const std::uint8_t, nb::ndim<2>, nb::device::cpu>;
using plain_bytes = nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using mask_bytes = nb::ndarray<const bool, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
template <class Byte>
using result_array = nb::ndarray<nb::numpy, Byte, nb::ndim<1>>;

/// For a kind of NumPy's dtypes. `V` stands for integers of 16 bytes.
host_layout layout_of(char kind, std::size_t width) {
  host_layout layout{.width = width, .null_bytes = true, .sentinels = kind == 'M' || kind == 'm'};
  layout.form = kind == 'b'                 ? element_form::flags
                : kind == 'S'               ? element_form::padded
                : kind == 'U'               ? element_form::padded_utf32
                : kind == 'V'               ? element_form::long_integers
                : kind == 'f' && width == 2 ? element_form::halves
                                            : element_form::numbers;
  if (layout.form == element_form::numbers) {
    const char* name = kind == 'f' ? "float" : kind == 'u' ? "uint" : "int";
    layout.type = stored(type_named(name + std::to_string(8 * width)));
  }
  return layout;
}

guarded_column of_array(const owner_pointer& owner, const element_bytes& elements, char kind,
                        std::string_view type, const std::optional<mask_bytes>& mask) {
  if (mask && mask->size() != elements.shape(0)) {
    throw usage_error("the mask has another length than the values");
  }
  const host_layout layout = layout_of(kind, elements.shape(1));
  const host_chunk chunk{
      .size = elements.shape(0),
      .elements = reinterpret_cast<const std::byte*>(elements.data()),
      .stride =
          elements.shape(0) > 1 ? elements.stride(0) : static_cast<std::ptrdiff_t>(layout.width),
      .nulls = mask ? reinterpret_cast<const std::uint8_t*>(mask->data()) : nullptr,
      .owner =
          std::make_shared<std::pair<element_bytes, std::optional<mask_bytes>>>(elements, mask)};
  return {owner, make_host_column(owner->device, type_named(type), layout, {chunk})};
}

/// From what `elements_of` and `nulls_of` give.
guarded_column of_elements(const owner_pointer& owner, std::string_view name,
                           const std::vector<plain_bytes>& parts,
                           const std::optional<mask_bytes>& mask) {
  const data_type type = type_named(name);
  const bool text = is_text(stored(type));
  const std::size_t count = parts.at(0).size() / bytes_of(stored(type));
  const std::size_t size = count - (text ? 1 : 0);
  if (parts.size() != (text ? 2 : 1) || size > count || (mask && mask->size() != size)) {
    throw usage_error("the parts of the column do not fit each other");
  }
  const auto kept =
      std::make_shared<std::pair<std::vector<plain_bytes>, std::optional<mask_bytes>>>(parts, mask);
  const raw_column characters{parts.back().data(), nullptr, parts.back().size()};
  column_parts given{shared_column(
      {{parts[0].data(), nullptr, size}, stored(type), text ? characters : raw_column()}, kept)};
  if (mask) {
    given.nulls = shared_column({{mask->data(), nullptr, size}, mask_type}, kept);
  }
  return {owner, make_column(owner->device, type, given)};
}

/// A category of a whole column of integers on the host, in which a negative one is a null.
guarded_column as_codes(held codes, held categories, bool ordered) {
  const host_data* data = state_of(codes.inner).host.get();
  if (data == nullptr || !is_integer(data->type())) {
    throw usage_error("only integers on the host can become codes");
  }
  host_layout layout = data->layout();
  layout.sentinels = sum_type(data->type()).id() == type_id::int64;
  std::vector<host_chunk> chunks = data->chunks();
  for (host_chunk& chunk : chunks) {
    chunk.category_count = categories.inner.size();
  }
  return guarded_call(codes.owner, [&] {
    return make_host_column(codes.owner->device,
                            data_type::category(categories.inner.type(), ordered), layout, chunks,
                            categories.inner);
  });
}

template <class Byte = std::uint8_t>
result_array<Byte> array_of(const void* data, std::size_t bytes,
                            std::shared_ptr<const void> memory) {
  using share = std::shared_ptr<const void>;
  const nb::capsule keeper(new share(std::move(memory)),
                           [](void* kept) noexcept { delete static_cast<share*>(kept); });
  return {const_cast<void*>(data), {bytes}, keeper};
}

/// For strings, their offsets, and then their bytes.
std::vector<result_array<std::uint8_t>> elements_of(held self) {
  const column_state& own = state_of(self.inner);
  const bool is_there = own.host && own.type.id() != type_id::category &&
                        own.type.id() != type_id::decimal &&
                        own.host->plain_elements(own.first, own.size) != nullptr;
  const shared_column values = is_there
                                   ? host_values(self.inner)
                                   : call(*self.owner, [&] { return host_values(self.inner); });
  const std::size_t count = values.size + (is_text(values.type) ? 1 : 0);
  std::vector parts{array_of(values.host, count * bytes_of(values.type), values.owner)};
  if (is_text(values.type)) {
    parts.push_back(array_of(values.characters.host, values.characters.size, values.owner));
  }
  return parts;
}

std::optional<result_array<bool>> nulls_of(held self) {
  const row_mask nulls = call(*self.owner, [&] { return host_nulls(self.inner); });
  return nulls ? std::optional(array_of<bool>(nulls->host, nulls->size, nulls->owner))
               : std::nullopt;
}

/// Whether its elements alone show its nulls.
bool has_sentinels(held self) {
  const host_data* data = state_of(self.inner).host.get();
  return data != nullptr && data->layout().sentinels &&
         std::ranges::none_of(data->chunks(), std::identity(), &host_chunk::nulls);
}

/// With these bits for each null, if it is on the device, which fills them in much quicker than
/// NumPy. A column on the host is itself. The result is only good for its elements.
guarded_column filled_on_device(held self, std::uint64_t bits) {
  const column& values = self.inner;
  if (!state_of(values).on_device.nulls) {
    return self;
  }
  return guarded_call(self.owner, [&] {
    const auto [numbers, nulls] = readable_parts(values);
    return column_like(values, {filled(values.context(), numbers, nulls, bits)});
  });
}

/// In place, since a kernel may have written any byte for a true.
void settle_flags(held self) {
  call<call_kind::writing>(*self.owner, [&] {
    const context& device = self.owner->device;
    const shared_column flags = readable_values(self.inner);
    flags.memory(device).copy_from(flag_equal(device, flags, 0, false).memory(device), flags.size);
  });
}

std::size_t device_bytes(const column& values) {
  const column_state& own = state_of(values);
  const auto& [elements, nulls] = own.on_device;
  return elements.size * (bytes_of(elements.type) + (nulls ? 1 : 0)) + elements.characters.size +
         (own.categories ? device_bytes(*own.categories) : 0);
}

/// As a method of Python's that gives a column.
template <class Function>
auto transforming(Function function) {
  return [=](held self) { return guarded_call(self.owner, [&] { return function(self.inner); }); };
}

}  // namespace

std::vector<column> columns_of(const column_list& given) {
  std::vector<column> columns;
  columns.reserve(given.size());
  std::ranges::transform(given, std::back_inserter(columns), &guarded_column::inner);
  return columns;
}

column_list guarded_all(const owner_pointer& owner, std::span<const column> columns) {
  column_list all;
  for (const column& one : columns) {
    all.push_back({owner, one});
  }
  return all;
}

buffer place::room_for_rows(const context& device, std::size_t count) const {
  return card ? buffer_for_cuda(device, *card, sizeof(std::int64_t), count)
              : buffer(device, sizeof(std::int64_t), count);
}

column place::widened(const column& answers) const {
  if (answers.type().id() != type_id::uint32) {
    return answers;
  }
  const context& device = answers.context();
  buffer wide = room_for_rows(device, answers.size());
  widen_rows(readable_values(answers), wide);
  return make_column(device, type_id::int64, {{std::move(wide), {scalar::i64}}});
}

data_type type_named(std::string_view name) {
  const std::optional<data_type> type = data_type::named(name);
  if (!type) {
    throw type_error(fmt::format("a column of {} is not supported", name));
  }
  return *type;
}

void bind_columns(nb::module_& core) {
  nb::class_<place>(core, "Place")
      .def(nb::init<bool, std::optional<int>>(), nb::arg(), nb::arg().none());
  nb::class_<guarded_column> columns(core, "Column");
  bind_arrow(columns);
  columns
      .def_static("of_array", of_array, nb::arg(), nb::arg(), nb::arg(), nb::arg(),
                  nb::arg().none())
      .def_static("of_elements", of_elements, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def_static("of_nulls",
                  [](const owner_pointer& owner, std::size_t size, std::string_view type) {
                    return guarded_column{owner, only_nulls(owner->device, type_named(type), size)};
                  })
      .def("__len__", [](held self) { return self.inner.size(); })
      .def_prop_ro("type", [](held self) { return self.inner.type().values().name(); })
      .def_prop_ro("categories",
                   [](held self) {
                     const std::optional<column>& own = state_of(self.inner).categories;
                     return own ? std::optional(guarded_column{self.owner, *own}) : std::nullopt;
                   })
      .def_prop_ro("ordered", [](held self) { return self.inner.type().ordered(); })
      .def_prop_ro("has_sentinels", has_sentinels)
      .def_prop_ro("device_bytes", [](held self) { return device_bytes(self.inner); })
      .def("null_count",
           [](held self) { return call(*self.owner, [&] { return self.inner.null_count(); }); })
      .def("as_codes", as_codes)
      .def("elements", elements_of)
      .def("nulls", nulls_of)
      .def("decoded", transforming(decoded))
      .def("with_distinct_categories", transforming(with_distinct_categories))
      .def("nans_as_nulls", transforming(nans_as_nulls))
      .def("filled_on_device", filled_on_device)
      .def("settle_flags", settle_flags)
      .def("to_device", transforming(std::mem_fn(&column::to_device)))
      .def("copy", transforming([](const column& values) {
             return values.on_device() ? concatenated({&values, 1}) : values.to_device();
           }))
      .def("exactly", [](held self, std::string_view type) {
        const auto made = call(*self.owner, [&] { return exactly(self.inner, type_named(type)); });
        return made ? std::optional(guarded_column{self.owner, *made}) : std::nullopt;
      });
  core.def("check_key_width", check_key_width);
  core.def("require_host_room", [](locked_context& owner, std::uint64_t bytes) {
    call(owner, [&] { require_host_room(owner.device, bytes); });
  });
}

}  // namespace copse::python
