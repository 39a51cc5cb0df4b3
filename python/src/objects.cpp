// The loops over lists of Python's objects. They hold the GIL.

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>

#include "columns.hpp"

namespace copse::python {
namespace {

using namespace detail;

// Lone surrogates then have their place in the order of code points.
constexpr const char* surrogates = "surrogatepass";
// Far fewer than take a second.
constexpr std::size_t objects_between_checks = std::size_t{1} << 20;
// Most keys fit, so their buffer never moves. What they leave untouched takes no memory.
constexpr std::size_t bytes_reserved_per_string = 16;
// The strings of a list may lie anywhere in memory. This many cover the wait for one.
constexpr std::size_t strings_fetched_ahead = 16;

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

/// A byte for each item: 1 if it is one of the `nulls`, or if asked, a NaN.
nb::bytes flag_nulls(const nb::list& items, const nb::list& nulls, bool with_nans) {
  const std::vector<nb::handle> known(nulls.begin(), nulls.end());
  std::string flags;
  for (const nb::handle item : items) {
    const bool null =
        std::ranges::any_of(known, [&](nb::handle one) { return one.is(item); }) ||
        (with_nans && PyFloat_Check(item.ptr()) && std::isnan(PyFloat_AsDouble(item.ptr())));
    flags.push_back(null ? 1 : 0);
  }
  return nb::bytes(flags.data(), flags.size());
}

/// The C function behind `str.isascii`, which reads one bit. The stable ABI has no macro for that
/// bit, and a call by way of Python would cost more than copying a short string.
PyCFunction ascii_test() {
  const nb::object method = nb::str("").attr("isascii");
  if (PyCFunction_GetFlags(method.ptr()) != METH_NOARGS) {
    throw std::runtime_error("this Python's str.isascii is not CPython's");
  }
  return PyCFunction_GetFunction(method.ptr());
}

void append_utf8(std::string& characters, PyObject* text, PyCFunction is_ascii) {
  if (nb::steal(is_ascii(text, nullptr)).is(Py_True)) {
    Py_ssize_t size = 0;
    const char* const own = PyUnicode_AsUTF8AndSize(text, &size);
    characters.append(own, static_cast<std::size_t>(size));
  } else {
    // The call above would leave a copy in the string, for as long as the user keeps it.
    const auto bytes =
        nb::borrow<nb::bytes>(checked(PyUnicode_AsEncodedString(text, "utf-8", surrogates)));
    characters.append(bytes.c_str(), bytes.size());
  }
}

/// What is neither `str` nor `bytes` is empty.
shared_column pack_strings(const nb::list& items) {
  struct packed {
    std::vector<std::uint64_t> offsets{0};
    std::string characters;
  };
  const auto text = std::make_shared<packed>();
  text->offsets.reserve(items.size() + 1);
  text->characters.reserve(items.size() * bytes_reserved_per_string);
  const PyCFunction is_ascii = ascii_test();
  const auto item_at = [&](std::size_t i) {
    return PyList_GetItem(items.ptr(), static_cast<Py_ssize_t>(i));
  };
  for (std::size_t i = 0; i < items.size(); heed_signals(++i)) {
    if (i + strings_fetched_ahead < items.size()) {
      __builtin_prefetch(item_at(i + strings_fetched_ahead));
    }
    PyObject* const item = item_at(i);
    if (PyUnicode_CheckExact(item) || PyUnicode_Check(item)) {
      append_utf8(text->characters, item, is_ascii);
    } else if (PyBytes_Check(item)) {
      const auto bytes = nb::borrow<nb::bytes>(item);
      text->characters.append(bytes.c_str(), bytes.size());
    }
    text->offsets.push_back(text->characters.size());
  }
  return {{{text->offsets.data(), nullptr, text->offsets.size() - 1},
           {scalar::text},
           {text->characters.data(), nullptr, text->characters.size()}},
          text};
}

nb::list unpack_strings(const nb::ndarray<const std::uint64_t, nb::ndim<1>, nb::c_contig>& offsets,
                        const output_bytes& characters, bool decoded) {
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
  core.def("flag_nulls", flag_nulls);
  core.def("pack_strings", pack_strings);
  core.def("unpack_strings", unpack_strings);
}

}  // namespace copse::python
