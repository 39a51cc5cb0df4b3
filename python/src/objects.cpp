// The loops over lists of Python's objects. They hold the GIL.

#include <algorithm>
#include <cmath>
#include <string>

#include "columns.hpp"

namespace copse::python {
namespace {

using namespace detail;

// Lone surrogates then have their place in the order of code points.
constexpr const char* surrogates = "surrogatepass";
// Far fewer than take a second.
constexpr std::size_t objects_between_checks = std::size_t{1} << 20;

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
        (with_nans && PyFloat_Check(item.ptr()) && std::isnan(PyFloat_AS_DOUBLE(item.ptr())));
    flags.push_back(null ? 1 : 0);
  }
  return nb::bytes(flags.data(), flags.size());
}

/// What is neither `str` nor `bytes` is empty.
shared_column pack_strings(const nb::list& items) {
  struct packed {
    std::vector<std::uint64_t> offsets{0};
    std::string characters;
  };
  const auto text = std::make_shared<packed>();
  text->offsets.reserve(items.size() + 1);
  for (std::size_t i = 0; i < items.size(); heed_signals(++i)) {
    nb::object item = items[i];
    if (PyUnicode_Check(item.ptr()) && PyUnicode_IS_ASCII(item.ptr())) {
      text->characters.append(static_cast<const char*>(PyUnicode_DATA(item.ptr())),
                              static_cast<std::size_t>(PyUnicode_GET_LENGTH(item.ptr())));
    } else if (PyUnicode_Check(item.ptr())) {
      item = checked(PyUnicode_AsEncodedString(item.ptr(), "utf-8", surrogates));
    }
    if (PyBytes_Check(item.ptr())) {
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
