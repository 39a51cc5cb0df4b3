#pragma once

// Seeded columns in Arrow's and NumPy's layouts, and plain readers of what comes back.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include <copse/arrow.hpp>

#include "column/moves.hpp"
#include "harness/test_device.hpp"

namespace copse::test::samples {

using generator = std::mt19937_64;
__extension__ using wide = __int128;

/// The bytes of a string, of a float, or of any other number as `wide`.
using cell = std::optional<std::string>;
using cells = std::vector<cell>;

template <class T>
std::string bytes_from(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof(value)};
}

template <class T>
T element_at(const void* elements, std::size_t i) {
  T value;
  std::memcpy(&value, static_cast<const char*>(elements) + i * sizeof(T), sizeof(T));
  return value;
}

inline std::string integer_cell(const char* at, std::size_t width, bool is_signed) {
  std::string bytes(at, std::min(width, sizeof(wide)));
  bytes.resize(sizeof(wide), is_signed && (bytes.back() & 0x80) != 0 ? '\xFF' : '\0');
  return bytes;
}

/// Of a finite one.
inline std::string half_cell(std::uint16_t half) {
  const int exponent = half >> 10 & 31;
  const float size = std::ldexp(static_cast<float>((half & 1023) + (exponent != 0 ? 1024 : 0)),
                                std::max(exponent, 1) - 25);
  return bytes_from(half >= 0x8000 ? -size : size);
}

inline std::string noise(std::size_t size, generator& random) {
  std::string bytes(size, '\0');
  std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
  return bytes;
}

/// The first row in which they differ, which is quicker to assert and to read than all the cells.
inline std::string difference(const cells& found, const cells& expected) {
  if (found.size() != expected.size()) {
    return std::to_string(found.size()) + " rows for " + std::to_string(expected.size());
  }
  const auto at = std::ranges::mismatch(found, expected).in1;
  return at == found.end() ? "" : std::string("row ").append(std::to_string(at - found.begin()));
}

/// How the elements of one of Arrow's formats lie.
struct format {
  enum kind_of { nulls, bits, integers, naturals, halves, raw, offsets, views };

  std::string text;
  kind_of kind;
  std::size_t width = 0;
  /// Of a decimal.
  int digits = 0;
};

inline std::vector<format> all_formats() {
  using enum format::kind_of;
  return {{"n", nulls},
          {"b", bits},
          {"c", integers, 1},
          {"C", naturals, 1},
          {"s", integers, 2},
          {"S", naturals, 2},
          {"i", integers, 4},
          {"I", naturals, 4},
          {"l", integers, 8},
          {"L", naturals, 8},
          {"e", halves, 2},
          {"f", raw, 4},
          {"g", raw, 8},
          {"d:9,2,32", integers, 4, 9},
          {"d:18,0,64", integers, 8, 18},
          {"d:9,2", integers, 16, 9},
          {"d:18,0", integers, 16, 18},
          {"d:38,10", integers, 16, 38},
          {"d:9,2,256", integers, 32, 9},
          {"d:38,10,256", integers, 32, 38},
          {"tdD", integers, 4},
          {"tdm", integers, 8},
          {"tts", integers, 4},
          {"ttm", integers, 4},
          {"ttu", integers, 8},
          {"ttn", integers, 8},
          {"tss:", integers, 8},
          {"tsm:UTC", integers, 8},
          {"tsu:", integers, 8},
          {"tsn:Europe/Oslo", integers, 8},
          {"tDs", integers, 8},
          {"tDm", integers, 8},
          {"tDu", integers, 8},
          {"tDn", integers, 8},
          {"u", offsets, 4},
          {"U", offsets, 8},
          {"z", offsets, 4},
          {"Z", offsets, 8},
          {"vu", views, 16},
          {"vz", views, 16},
          {"w:0", raw, 0},
          {"w:5", raw, 5},
          {"w:16", raw, 16},
          {"w:70", raw, 70}};
}

inline format format_named(const std::string& text) {
  static const std::vector<format> all = all_formats();
  return all.at(
      static_cast<std::size_t>(std::ranges::find(all, text, &format::text) - all.begin()));
}

inline bool bit_of(const void* bits, std::size_t i) {
  return (element_at<std::uint8_t>(bits, i / 8) >> i % 8 & 1) != 0;
}

/// Of the row that stands at `i` in the buffers, and is not null.
inline std::string arrow_cell(const format& form, const void* const* buffers, std::size_t i) {
  const char* const at = static_cast<const char*>(buffers[1]) + i * form.width;
  const auto number = [&](std::size_t k) -> std::size_t {
    return form.width == 8 ? element_at<std::uint64_t>(at, k) : element_at<std::uint32_t>(at, k);
  };
  switch (form.kind) {
    case format::bits:
      return bytes_from(wide{bit_of(buffers[1], i)});
    case format::halves:
      return half_cell(element_at<std::uint16_t>(at, 0));
    case format::raw:
      return {at, at + form.width};
    case format::offsets:
      return {static_cast<const char*>(buffers[2]) + number(0),
              static_cast<const char*>(buffers[2]) + number(1)};
    case format::views:
      return {
          number(0) <= 12 ? at + 4 : static_cast<const char*>(buffers[2 + number(2)]) + number(3),
          number(0)};
    default:
      return integer_cell(at, form.width, form.kind == format::integers);
  }
}

inline cells looked_up(cells codes, const cells& categories) {
  for (cell& code : codes) {
    code = code ? categories.at(element_at<std::size_t>(code->data(), 0)) : std::nullopt;
  }
  return codes;
}

/// Throws if its count of nulls is wrong.
inline cells arrow_cells(const ArrowSchema& schema, const ArrowArray& array) {
  const format form = format_named(schema.format);
  cells found(static_cast<std::size_t>(array.length));
  for (std::size_t i = 0; i < found.size() && form.kind != format::nulls; ++i) {
    const std::size_t at = i + static_cast<std::size_t>(array.offset);
    if (array.buffers[0] == nullptr || bit_of(array.buffers[0], at)) {
      found[i] = arrow_cell(form, array.buffers, at);
    }
  }
  if (array.null_count != -1 && array.null_count != std::ranges::count(found, cell())) {
    throw std::logic_error("the count of nulls is wrong");
  }
  return schema.dictionary != nullptr
             ? looked_up(found, arrow_cells(*schema.dictionary, *array.dictionary))
             : found;
}

/// By way of `host_parts`.
inline cells cells_of(const column& values) {
  using detail::scalar;
  const auto [elements, nulls] = detail::host_parts(values);
  const scalar type = elements.type.first;
  const std::size_t width = bytes_of(elements.type);
  cells found(elements.size);
  for (std::size_t i = 0; i < found.size(); ++i) {
    const char* const at = static_cast<const char*>(elements.host) + i * width;
    if (nulls && element_at<std::uint8_t>(nulls->host, i) != 0) {
      continue;
    }
    if (type == scalar::text) {
      const char* const characters = static_cast<const char*>(elements.characters.host);
      found[i].emplace(characters + element_at<std::uint64_t>(at, 0),
                       characters + element_at<std::uint64_t>(at, 1));
    } else if (width == sizeof(wide)) {
      found[i] = std::string(at + 8, 8).append(at, 8);
    } else if (is_floating(type)) {
      found[i].emplace(at, width);
    } else {
      found[i] = integer_cell(
          at, width,
          type == scalar::i8 || type == scalar::i16 || type == scalar::i32 || type == scalar::i64);
    }
  }
  return values.type().id() == type_id::category ? looked_up(found, cells_of(values.categories()))
                                                 : found;
}

/// What `to_arrow` gives, until the end of the scope.
struct exported {
  explicit exported(const column& values) { values.to_arrow(&schema, &array); }
  exported(const exported&) = delete;
  exported& operator=(const exported&) = delete;
  ~exported() {
    if (schema.release != nullptr) {
      schema.release(&schema);
    }
    if (array.release != nullptr) {
      array.release(&array);
    }
  }

  [[nodiscard]] cells content() const { return arrow_cells(schema, array); }
  [[nodiscard]] std::string format() const { return schema.format; }

  ArrowSchema schema{};
  ArrowArray array{};
};

/// Makes arrays of one type and keeps their memory, so it must outlive their columns.
class producer {
 public:
  /// With an `index`, the arrays are dictionaries of the values.
  producer(generator& random, const std::string& values, const std::string& index = "")
      : random_(random),
        values_(format_named(values)),
        own_(format_named(index.empty() ? values : index)) {
    schema = schema_of(own_);
    if (!index.empty()) {
      dictionary_schema = schema_of(values_);
      schema.dictionary = &dictionary_schema;
    }
  }
  producer(const producer&) = delete;
  producer& operator=(const producer&) = delete;

  /// One more chunk, which starts at some offset and has garbage under its nulls.
  ArrowArray& add(std::size_t size, bool with_nulls) {
    ArrowArray* dictionary = nullptr;
    if (schema.dictionary != nullptr) {
      const bool repeats = !dictionaries_.empty() && random_() % 2 == 0;
      dictionary = &dictionaries_.emplace_back(
          repeats ? dictionaries_[random_() % dictionaries_.size()]
                  : array_of(values_, 1 + random_() % 100, with_nulls && random_() % 3 == 0, 0));
    }
    ArrowArray& made = arrays.emplace_back(
        array_of(own_, size, with_nulls, dictionary != nullptr ? dictionary->length : 0));
    made.dictionary = dictionary;
    const cells more = arrow_cells(schema, made);
    content.insert(content.end(), more.begin(), more.end());
    return made;
  }

  /// A copy that is exactly as long, so that a sanitizer sees a read past its end.
  const void* keep(const std::string& bytes) {
    return memory_.emplace_back(bytes.begin(), bytes.end()).data();
  }

  /// It gives away the schema and the arrays.
  ArrowArrayStream stream() {
    static constexpr auto self = [](ArrowArrayStream* own) {
      return static_cast<producer*>(own->private_data);
    };
    return {[](ArrowArrayStream* own, ArrowSchema* out) {
              *out = self(own)->schema;
              self(own)->schema.release = nullptr;
              return 0;
            },
            [](ArrowArrayStream* own, ArrowArray* out) {
              producer& from = *self(own);
              if (from.given == from.fails_at) {
                return EIO;
              }
              *out = from.given < from.arrays.size() ? from.arrays[from.given++] : ArrowArray{};
              return 0;
            },
            [](ArrowArrayStream*) { return "the disk is gone"; }, release<ArrowArrayStream>, this};
  }

  column imported() {
    ArrowArrayStream all = stream();
    return column::from_arrow(test_device(), &all);
  }

  ArrowSchema schema{};
  ArrowSchema dictionary_schema{};
  std::deque<ArrowArray> arrays;
  cells content;
  std::size_t releases = 0;
  /// By the stream.
  std::size_t given = 0;
  std::size_t fails_at = SIZE_MAX;

 private:
  template <class Struct>
  static void release(Struct* own) {
    ++static_cast<producer*>(own->private_data)->releases;
    own->release = nullptr;
  }

  ArrowSchema schema_of(const format& form) {
    return {form.text.c_str(),    "",  nullptr, ARROW_FLAG_NULLABLE, 0, nullptr, nullptr,
            release<ArrowSchema>, this};
  }

  std::string any_string() { return noise(random_() % (random_() % 8 == 0 ? 90 : 18), random_); }

  std::string any_view(std::array<std::string, 3>& characters) {
    const std::string text = any_string();
    const std::string length = bytes_from(static_cast<std::uint32_t>(text.size()));
    if (text.size() <= 12) {
      return length + text + std::string(12 - text.size(), '\0');
    }
    const auto number = static_cast<std::uint32_t>(random_() % characters.size());
    const auto offset = static_cast<std::uint32_t>(characters.at(number).size());
    characters.at(number) += text;
    return length + text.substr(0, 4) + bytes_from(number) + bytes_from(offset);
  }

  std::string any_decimal(const format& form) {
    wide value = 0;
    const bool largest = random_() % 4 == 0;
    for (int digit = 0; digit < form.digits; ++digit) {
      value = value * 10 + (largest ? 9 : random_() % 10);
    }
    value = random_() % 2 == 0 ? value : -value;
    return (bytes_from(value) + bytes_from(value >> 127)).substr(0, form.width);
  }

  ArrowArray array_of(const format& form, std::size_t size, bool with_nulls, std::int64_t codes) {
    const std::size_t offset = random_() % 2 == 0 ? 0 : random_() % 20;
    const std::size_t end = offset + size;
    const std::string validity = noise((end + 7) / 8, random_);
    std::string elements = form.kind == format::bits ? noise((end + 7) / 8, random_) : "";
    std::array<std::string, 3> characters{noise(random_() % 3, random_)};
    const auto add_offset = [&] {
      elements += bytes_from(characters[0].size()).substr(0, form.width);
    };
    std::int64_t nulls = 0;
    for (std::size_t i = 0; i < end; ++i) {
      const bool is_null = with_nulls && !bit_of(validity.data(), i);
      nulls += i >= offset && (is_null || form.kind == format::nulls) ? 1 : 0;
      if (form.kind == format::offsets) {
        add_offset();
        characters[0] += any_string();
      } else if (is_null || i < offset) {
        elements += noise(form.width, random_);
      } else if (codes != 0) {
        elements += bytes_from(random_() % static_cast<std::size_t>(codes)).substr(0, form.width);
      } else if (form.kind == format::halves) {
        elements +=
            bytes_from(static_cast<std::uint16_t>(random_() % 0x7C00 | (random_() & 0x8000)));
      } else {
        elements += form.kind == format::views ? any_view(characters)
                    : form.digits != 0         ? any_decimal(form)
                                               : noise(form.width, random_);
      }
    }
    std::vector<const void*>& buffers = lists_.emplace_back();
    if (form.kind == format::offsets) {
      add_offset();
    }
    if (form.kind != format::nulls) {
      buffers = {with_nulls ? keep(validity) : nullptr, keep(elements)};
    }
    if (form.kind == format::offsets) {
      buffers.push_back(keep(characters[0]));
    } else if (form.kind == format::views) {
      std::string sizes;
      for (const std::string& part : characters) {
        buffers.push_back(keep(part));
        sizes += bytes_from(part.size());
      }
      buffers.push_back(keep(sizes));
    }
    return {static_cast<std::int64_t>(size),
            random_() % 3 == 0 ? -1 : nulls,
            static_cast<std::int64_t>(offset),
            static_cast<std::int64_t>(buffers.size()),
            0,
            buffers.data(),
            nullptr,
            nullptr,
            release<ArrowArray>,
            this};
  }

  generator& random_;
  format values_;
  format own_;
  std::deque<ArrowArray> dictionaries_;
  std::deque<std::vector<char>> memory_;
  std::deque<std::vector<const void*>> lists_;
};

/// A producer for each format, and for dictionaries of each with the kinds of index in turn.
inline std::deque<producer> all_producers(generator& random) {
  std::deque<producer> all;
  const std::string indices = "cCsSiIlL";
  for (const format& form : all_formats()) {
    all.emplace_back(random, form.text);
    all.emplace_back(random, form.text, indices.substr(all.size() / 2 % indices.size(), 1));
  }
  return all;
}

struct sample {
  column values;
  cells content;
};

/// An element in one of NumPy's layouts, and what it means.
inline std::pair<std::string, cell> any_element(const data_type& type,
                                                const detail::host_layout& layout,
                                                generator& random) {
  using enum detail::element_form;
  const bool is_null = layout.sentinels && random() % 5 == 0;
  std::string bytes = noise(layout.width, random);
  if (layout.form == flags) {
    bytes[0] = random() % 2 == 0 ? '\0' : bytes[0];
    return {bytes, bytes_from(wide{bytes[0] != 0})};
  }
  if (layout.form == halves) {
    const auto half = static_cast<std::uint16_t>(is_null ? 0xFC01 : random() % 0x7C00);
    return {bytes_from(half), is_null ? cell() : half_cell(half)};
  }
  if (layout.form == padded || layout.form == padded_utf32) {
    const std::array<std::pair<char32_t, std::string>, 5> letters{{{0, {'\0'}},
                                                                   {U'a', "a"},
                                                                   {0xE9, "\xC3\xA9"},
                                                                   {0x20AC, "\xE2\x82\xAC"},
                                                                   {0x1F333, "\xF0\x9F\x8C\xB3"}}};
    std::string text;
    for (bytes.clear(); bytes.size() < layout.width;) {
      const auto& [point, encoded] = letters.at(random() % (layout.form == padded ? 2 : 5));
      bytes += layout.form == padded ? encoded : bytes_from(point);
      text += encoded;
    }
    return {bytes, text.substr(0, text.find_last_not_of('\0') + 1)};
  }
  if (layout.form == fixed) {
    return {bytes, bytes};
  }
  if (is_floating(layout.type.first)) {
    const double value = is_null ? std::nan("") : static_cast<double>(random() % 1000) / 8;
    bytes = layout.width == 4 ? bytes_from(static_cast<float>(value)) : bytes_from(value);
    return {bytes, is_null ? cell() : bytes};
  }
  if (type.id() == type_id::category) {
    const std::int64_t code = is_null ? -1 : static_cast<std::int64_t>(random() % 3);
    return {bytes_from(code).substr(0, layout.width),
            is_null ? cell() : std::string("xyz").substr(static_cast<std::size_t>(code), 1)};
  }
  return {is_null ? bytes_from(INT64_MIN) : bytes,
          is_null ? cell() : integer_cell(bytes.data(), layout.width, true)};
}

/// Its elements are a `step` of them and `slack` bytes apart.
inline sample strided_sample(const data_type& type, detail::host_layout layout, std::size_t size,
                             std::ptrdiff_t step, std::size_t slack, bool masked,
                             generator& random) {
  const auto stride = step * static_cast<std::ptrdiff_t>(layout.width + slack);
  const std::size_t span =
      (std::max<std::size_t>(size, 1) - 1) * static_cast<std::size_t>(std::abs(stride));
  const auto memory = std::make_shared<std::array<std::vector<std::uint8_t>, 2>>();
  auto& [elements, mask] = *memory;
  elements.resize(slack + span + layout.width);
  std::uint8_t* const first = elements.data() + slack + (step < 0 ? span : 0);
  cells content;
  std::pair<std::string, cell> element;
  for (std::size_t i = 0; i < size; ++i) {
    element = step != 0 || i == 0 ? any_element(type, layout, random) : element;
    std::ranges::copy(element.first, first + static_cast<std::ptrdiff_t>(i) * stride);
    mask.push_back(masked && random() % 4 == 0 ? static_cast<std::uint8_t>(1 + random() % 255) : 0);
    content.push_back(mask.back() != 0 ? cell() : element.second);
  }
  std::optional<column> categories;
  if (type.id() == type_id::category) {
    categories = detail::make_host_column(
        test_device(), type.values(), {detail::element_form::padded, {}, 1},
        {{.size = 3, .elements = reinterpret_cast<const std::byte*>("xyz"), .stride = 1}});
  }
  layout.null_bytes = true;
  return {detail::make_host_column(test_device(), type, layout,
                                   {{.size = size,
                                     .elements = reinterpret_cast<const std::byte*>(first),
                                     .stride = stride,
                                     .nulls = masked ? mask.data() : nullptr,
                                     .category_count = 3,
                                     .owner = memory}},
                                   categories),
          content};
}

/// Each of NumPy's and pandas' layouts: contiguous, backwards and unaligned, and broadcast.
inline std::vector<sample> strided_samples(std::size_t size, bool masked, generator& random) {
  using enum detail::element_form;
  using detail::scalar;
  const std::vector<std::pair<data_type, detail::host_layout>> kinds{
      {type_id::boolean, {flags, {}, 1}},
      {type_id::int16, {numbers, {scalar::i16}, 2}},
      {type_id::int64, {numbers, {scalar::i64}, 8}},
      {type_id::float32, {halves, {}, 2, true, true}},
      {type_id::float32, {numbers, {scalar::f32}, 4, true, true}},
      {type_id::float64, {numbers, {scalar::f64}, 8, true, true}},
      {data_type::duration(time_unit::nanosecond), {numbers, {scalar::i64}, 8, true, true}},
      {data_type::category(type_id::string), {numbers, {scalar::i8}, 1, true, true}},
      {data_type::category(type_id::string), {numbers, {scalar::i32}, 4, true, true}},
      {data_type::fixed_bytes(5), {fixed, {}, 5}},
      {type_id::padded_bytes, {padded, {}, 7}},
      {type_id::string, {padded_utf32, {}, 20}}};
  std::vector<sample> all;
  for (const auto& [type, layout] : kinds) {
    all.push_back(strided_sample(type, layout, size, 1, 0, masked, random));
    all.push_back(strided_sample(type, layout, size, -2, 1, masked, random));
    all.push_back(strided_sample(type, layout, size, 0, 0, masked, random));
  }
  return all;
}

}  // namespace copse::test::samples
