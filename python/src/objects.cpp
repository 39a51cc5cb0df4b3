// The loops over Python's objects. They hold the GIL.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>

#include <copse/error.hpp>

#include "columns.hpp"
#include "memory/huge_pages.hpp"
#include "memory/result_pages.hpp"
#include "table/grouping.hpp"

namespace copse::python {
namespace {

using namespace detail;

// Lone surrogates then have their place in the order of code points.
constexpr const char* surrogates = "surrogatepass";
// Far fewer than take a second.
constexpr std::size_t objects_between_checks = std::size_t{1} << 20;
// The objects of an array may lie anywhere in memory. This many cover the wait for one.
constexpr std::size_t objects_fetched_ahead = 16;
// Buffers of strings double from the first size to the second.
constexpr std::size_t least_buffer_bytes = 4096;
constexpr std::size_t most_buffer_bytes = std::size_t{64} << 20;
// With fewer, numbering the addresses on a CPU takes longer than it saves.
constexpr double least_rows_per_object = 8;

nb::object checked(PyObject* made) {
  if (made == nullptr) {
    throw nb::python_error();
  }
  return nb::steal(made);
}

void heed_signals(std::size_t done) {
  if (done % objects_between_checks == 0 && PyErr_CheckSignals() != 0) {
    throw nb::python_error();
  }
}

/// The items of a NumPy array of objects with one dimension, and what stands for a null among them.
class object_array {
 public:
  object_array(const nb::handle& array, const nb::list& nulls)
      : nulls_(nulls.begin(), nulls.end()) {
    if (PyObject_GetBuffer(array.ptr(), &view_, PyBUF_RECORDS_RO) != 0) {
      throw nb::python_error();
    }
  }
  object_array(const object_array&) = delete;
  object_array& operator=(const object_array&) = delete;
  ~object_array() { PyBuffer_Release(&view_); }

  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(view_.shape[0]); }
  [[nodiscard]] PyObject* operator[](std::size_t i) const {
    PyObject* item = nullptr;
    std::memcpy(&item,
                static_cast<const char*>(view_.buf) + static_cast<Py_ssize_t>(i) * view_.strides[0],
                sizeof(void*));
    return item != nullptr ? item : Py_None;
  }
  /// It shows the array's memory.
  [[nodiscard]] column addresses(const context& device) const {
    static_assert(sizeof(PyObject*) == sizeof(std::int64_t));
    return make_host_column(device, type_id::int64,
                            {element_form::numbers, {scalar::i64}, sizeof(std::int64_t)},
                            {{.size = size(),
                              .elements = static_cast<const std::byte*>(view_.buf),
                              .stride = view_.strides[0]}});
  }
  [[nodiscard]] bool is_null(PyObject* item, bool with_nans) const {
    return std::ranges::any_of(nulls_, [&](nb::handle one) { return one.ptr() == item; }) ||
           (with_nans && PyFloat_Check(item) && std::isnan(PyFloat_AsDouble(item)));
  }

 private:
  Py_buffer view_{};
  std::vector<nb::handle> nulls_;
};

/// The C function behind `str.isascii`, which reads one bit. The stable ABI has no macro for that
/// bit, and a call by way of Python would cost more than copying a short string.
PyCFunction ascii_test() {
  const nb::object method = nb::str("").attr("isascii");
  if (PyCFunction_GetFlags(method.ptr()) != METH_NOARGS) {
    throw std::runtime_error("this Python's str.isascii is not CPython's");
  }
  return PyCFunction_GetFunction(method.ptr());
}

/// The memory of a column that is made of objects.
struct packed_objects {
  std::shared_ptr<std::byte> elements;
  /// Empty until there is a null.
  std::vector<std::uint8_t> nulls;
  std::vector<std::unique_ptr<std::byte[]>> buffers;
  /// What is in use of each, and the room that the last has left.
  std::vector<std::span<const std::byte>> characters;
  std::size_t room = 0;

  void view(std::string_view text, string_view_16& out) {
    out = {static_cast<std::uint32_t>(text.size()), 0, 0, 0};
    if (text.size() <= string_view_16::most_inline) {
      std::memcpy(reinterpret_cast<char*>(&out) + sizeof(out.length), text.data(), text.size());
      return;
    }
    if (text.size() > room) {
      add_buffer(text.size());
    }
    std::span<const std::byte>& used = characters.back();
    std::memcpy(&out.prefix, text.data(), sizeof(out.prefix));
    out.buffer = static_cast<std::uint32_t>(buffers.size() - 1);
    out.offset = static_cast<std::uint32_t>(used.size());
    std::memcpy(buffers.back().get() + used.size(), text.data(), text.size());
    used = {used.data(), used.size() + text.size()};
    room -= text.size();
  }

  void add_buffer(std::size_t needed) {
    if (needed > UINT32_MAX) {
      throw usage_error("an object has more than 4 GiB of text; give it in an Arrow array");
    }
    const std::size_t last = characters.empty() ? 0 : characters.back().size() + room;
    room = std::max(needed, std::clamp(2 * last, least_buffer_bytes, most_buffer_bytes));
    buffers.push_back(std::make_unique_for_overwrite<std::byte[]>(room));
    advise_huge_pages(buffers.back().get(), room);
    characters.emplace_back(buffers.back().get(), 0);
  }
};

/// `write(item, element, packed)` tells whether the item is of the type.
template <class Element, class Write>
std::optional<guarded_column> pack(const owner_pointer& owner, const object_array& items,
                                   type_id type, Write write) {
  constexpr bool is_text = std::same_as<Element, string_view_16>;
  const std::size_t size = items.size();
  const auto packed = std::make_shared<packed_objects>();
  without_gil([&] { packed->elements = result_memory(owner->device, size * sizeof(Element)); });
  auto* const elements = reinterpret_cast<Element*>(packed->elements.get());
  for (std::size_t i = 0; i < size; heed_signals(++i)) {
    __builtin_prefetch(items[std::min(i + objects_fetched_ahead, size - 1)]);
    if (!write(items[i], elements[i], *packed)) {
      // Among strings, a NaN can only mean that there is none.
      if (!items.is_null(items[i], is_text)) {
        return std::nullopt;
      }
      packed->nulls.resize(size);
      packed->nulls[i] = 1;
      elements[i] = {};
    }
  }
  return guarded_column{
      owner, make_host_column(owner->device, type,
                              {is_text ? element_form::views : element_form::numbers,
                               key_type_of<Element>(), sizeof(Element), true},
                              {{.size = size,
                                .elements = packed->elements.get(),
                                .stride = sizeof(Element),
                                .nulls = packed->nulls.empty() ? nullptr : packed->nulls.data(),
                                .characters = packed->characters,
                                .owner = packed}})};
}

std::optional<guarded_column> pack_str(const owner_pointer& owner, const object_array& items) {
  const PyCFunction is_ascii = ascii_test();
  return pack<string_view_16>(
      owner, items, type_id::string,
      [=](PyObject* item, string_view_16& view, packed_objects& packed) {
        if (!PyUnicode_CheckExact(item) && !PyUnicode_Check(item)) {
          return false;
        }
        if (nb::steal(is_ascii(item, nullptr)).is(Py_True)) {
          Py_ssize_t size = 0;
          const char* const own = PyUnicode_AsUTF8AndSize(item, &size);
          packed.view({own, static_cast<std::size_t>(size)}, view);
        } else {
          // The call above would leave a copy in the string, for as long as the user keeps it.
          const auto bytes =
              nb::borrow<nb::bytes>(checked(PyUnicode_AsEncodedString(item, "utf-8", surrogates)));
          packed.view({bytes.c_str(), bytes.size()}, view);
        }
        return true;
      });
}

bool write_bytes(PyObject* item, string_view_16& view, packed_objects& packed) {
  if (!PyBytes_Check(item)) {
    return false;
  }
  packed.view({PyBytes_AsString(item), static_cast<std::size_t>(PyBytes_Size(item))}, view);
  return true;
}

bool write_integer(PyObject* item, std::int64_t& number, packed_objects& /*packed*/) {
  int overflow = 1;
  number = PyLong_CheckExact(item) ? PyLong_AsLongLongAndOverflow(item, &overflow) : 0;
  return overflow == 0;
}

bool write_float(PyObject* item, double& number, packed_objects& /*packed*/) {
  number = PyFloat_CheckExact(item) ? PyFloat_AsDouble(item) : 0;
  return PyFloat_CheckExact(item);
}

/// In one pass, if beside its nulls it has only `str`, only `bytes`, only `float`, or only `int`s
/// that `int64` holds.
std::optional<guarded_column> pack_objects(const owner_pointer& owner, const nb::handle& array,
                                           const nb::list& nulls) {
  const object_array items(array, nulls);
  for (std::size_t i = 0; i < items.size(); ++i) {
    PyObject* const first = items[i];
    if (!items.is_null(first, true)) {
      return PyUnicode_Check(first) ? pack_str(owner, items)
             : PyBytes_Check(first)
                 ? pack<string_view_16>(owner, items, type_id::bytes, write_bytes)
             : PyLong_Check(first) ? pack<std::int64_t>(owner, items, type_id::int64, write_integer)
             : PyFloat_Check(first) ? pack<double>(owner, items, type_id::float64, write_float)
                                    : std::nullopt;
    }
  }
  return std::nullopt;
}

/// The first row of each object, and each row's number among those; or nothing, if reading all the
/// rows is about as quick. Readers of files make one object for all the rows with its value.
column_list distinct_objects(const owner_pointer& owner, const nb::handle& array) {
  const object_array items(array, {});
  const context& device = owner->device;
  const column addresses = items.addresses(device);
  try {
    return guarded_all(owner, call(*owner, [&]() -> std::vector<column> {
                         if (rows_per_key(addresses).value_or(1) < least_rows_per_object) {
                           return {};
                         }
                         const grouping same({&addresses, 1});
                         return {answer_column(device, same.firsts(), destination::host),
                                 answer_column(device, same.codes(), destination::device)};
                       }));
  } catch (const out_of_memory&) {
    // The rows themselves need not fit the device.
    return {};
  }
}

/// A byte for each item: 1 if it is one of the `nulls`, or if asked, a NaN.
nb::bytes flag_nulls(const nb::handle& array, const nb::list& nulls, bool with_nans) {
  const object_array items(array, nulls);
  std::string flags(items.size(), 0);
  for (std::size_t i = 0; i < items.size(); ++i) {
    flags[i] = items.is_null(items[i], with_nans) ? 1 : 0;
  }
  return nb::bytes(flags.data(), flags.size());
}

nb::list unpack_strings(
    const nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig>& offsets,
    const nb::ndarray<const std::uint8_t, nb::ndim<1>, nb::c_contig>& characters, bool decoded) {
  const std::string_view all(reinterpret_cast<const char*>(characters.data()), characters.size());
  nb::list texts;
  for (std::size_t i = 1; i < offsets.size(); heed_signals(++i)) {
    const std::string_view one = all.substr(offsets(i - 1), offsets(i) - offsets(i - 1));
    texts.append(checked(decoded ? PyUnicode_DecodeUTF8(one.data(), std::ssize(one), surrogates)
                                 : PyBytes_FromStringAndSize(one.data(), std::ssize(one))));
  }
  return texts;
}

}  // namespace

void bind_objects(nb::module_& core) {
  core.def("pack_objects", pack_objects);
  core.def("distinct_objects", distinct_objects);
  core.def("flag_nulls", flag_nulls);
  core.def("unpack_strings", unpack_strings);
}

}  // namespace copse::python
