#include "interop/arrow_formats.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/host_numbers.hpp"
#include "types/rules.hpp"

namespace copse::detail {
namespace {

constexpr std::string_view extension_name_key = "ARROW:extension:name";
constexpr std::string_view extension_metadata_key = "ARROW:extension:metadata";
/// In a tag, between an extension's name and its metadata.
constexpr std::string_view tag_separator = ", ";

host_layout layout_with(element_form form, scalar type) { return {form, {type}, bytes_of(type)}; }

struct listed_format {
  std::string format;
  arrow_form form;
};

/// Those without parameters. A timestamp's zone follows its format.
std::vector<listed_format> list_formats() {
  using enum type_id;
  const host_layout narrow = layout_with(element_form::numbers, scalar::i32);
  const host_layout wide = layout_with(element_form::numbers, scalar::i64);
  std::vector<listed_format> all{{"n", {null, {}}},
                                 {"b", {boolean, {element_form::bits}}},
                                 {"e", {float32, {element_form::halves, {}, 2}}},
                                 {"tdD", {data_type::date(), narrow}},
                                 {"tdm", {data_type::date(time_unit::millisecond), wide}}};
  using lettered = std::pair<std::string, type_id>;
  for (const auto& [letter, id] : std::initializer_list<lettered>{{"c", int8},
                                                                  {"C", uint8},
                                                                  {"s", int16},
                                                                  {"S", uint16},
                                                                  {"i", int32},
                                                                  {"I", uint32},
                                                                  {"l", int64},
                                                                  {"L", uint64},
                                                                  {"f", float32},
                                                                  {"g", float64}}) {
    all.push_back({letter, {id, layout_with(element_form::numbers, stored(id).first)}});
  }
  for (const type_id id : {string, bytes}) {
    const bool utf8 = id == string;
    all.push_back({utf8 ? "u" : "z", {id, layout_with(element_form::offsets, scalar::i32)}});
    all.push_back({utf8 ? "U" : "Z", {id, layout_with(element_form::offsets, scalar::i64)}});
    all.push_back({utf8 ? "vu" : "vz", {id, {element_form::views, {}, sizeof(string_view_16)}}});
  }
  for (const auto& [letter, unit] :
       {std::pair{'s', time_unit::second}, std::pair{'m', time_unit::millisecond},
        std::pair{'u', time_unit::microsecond}, std::pair{'n', time_unit::nanosecond}}) {
    all.push_back({fmt::format("ts{}:", letter), {data_type::instant(unit), wide}});
    all.push_back({fmt::format("tD{}", letter), {data_type::duration(unit), wide}});
    all.push_back({fmt::format("tt{}", letter),
                   {data_type::time_of_day(unit), unit < time_unit::microsecond ? narrow : wide}});
  }
  return all;
}

const std::vector<listed_format>& listed_formats() {
  static const std::vector<listed_format> all = list_formats();
  return all;
}

[[noreturn]] void refuse_format(std::string_view format) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> words{{
      {"+l", "list"},
      {"+L", "large list"},
      {"+v", "list view"},
      {"+w", "fixed-size list"},
      {"+s", "struct"},
      {"+m", "map"},
      {"+u", "union"},
      {"+r", "run-end encoded"},
      {"ti", "interval"},
  }};
  const auto* known =
      std::ranges::find(words, format.substr(0, 2), [](const auto& entry) { return entry.first; });
  throw type_error(
      fmt::format("a column cannot hold Arrow's {} type, of the format '{}'; {}",
                  known != words.end() ? known->second : "unknown", format,
                  format == "+s" ? "give one of its fields, or one column of a table"
                                 : "cast it to numbers, times, strings or a dictionary of those"));
}

/// Those after the colon, which commas part.
std::vector<int> parameters_of(std::string_view format, std::size_t least, std::size_t most) {
  std::vector<int> numbers;
  const char* const end = format.data() + format.size();
  bool sound = true;
  for (const char* next = format.data() + 1; sound && next != end;) {
    const auto [after, fault] = std::from_chars(next + 1, end, numbers.emplace_back());
    sound = fault == std::errc() && (after == end || *after == ',');
    next = after;
  }
  require_arrow(sound && numbers.size() >= least && numbers.size() <= most,
                fmt::format("the format '{}' has the wrong parameters", format));
  return numbers;
}

arrow_form decimal_form(std::string_view format) {
  const std::vector<int> numbers = parameters_of(format, 2, 3);
  const int bits = numbers.size() == 3 ? numbers[2] : 128;
  const int digits = bits == 32 ? 9 : bits == 64 ? 18 : bits == 128 ? 38 : bits == 256 ? 76 : 0;
  require_arrow(numbers[0] > 0 && numbers[0] <= digits,
                fmt::format("no decimal has the digits and the bits of '{}'", format));
  return {data_type::decimal(numbers[0], numbers[1]),
          bits <= 64
              ? layout_with(element_form::numbers, bits == 32 ? scalar::i32 : scalar::i64)
              : host_layout{element_form::long_integers, {}, static_cast<std::size_t>(bits / 8)}};
}

arrow_form storage_form(std::string_view format) {
  if (format.starts_with("d:")) {
    return decimal_form(format);
  }
  if (format.starts_with("w:")) {
    const int width = parameters_of(format, 1, 1)[0];
    require_arrow(width >= 0, "its fixed width is negative");
    const auto bytes = static_cast<std::size_t>(width);
    return {data_type::fixed_bytes(bytes), {element_form::fixed, {}, bytes}};
  }
  const std::string_view head = format.starts_with("ts") ? format.substr(0, 4) : format;
  const auto found = std::ranges::find(listed_formats(), head, &listed_format::format);
  if (found == listed_formats().end()) {
    refuse_format(format);
  }
  arrow_form form = found->form;
  if (head != format) {
    form.type = data_type::instant(form.type.unit(), std::string(format.substr(head.size())));
  }
  return form;
}

/// Empty unless the metadata name an extension.
std::string tag_in(const char* metadata) {
  const auto count = [&] {
    const auto number = load_unaligned<std::int32_t>(reinterpret_cast<const std::byte*>(metadata));
    require_arrow(number >= 0, "its metadata have a negative length");
    metadata += sizeof(number);
    return static_cast<std::size_t>(number);
  };
  const auto text = [&] {
    const std::size_t length = count();
    return std::string_view(std::exchange(metadata, metadata + length), length);
  };
  std::string_view name;
  std::string_view details;
  for (std::size_t pairs = metadata != nullptr ? count() : 0; pairs != 0; --pairs) {
    const std::string_view key = text();
    const std::string_view value = text();
    name = key == extension_name_key ? value : name;
    details = key == extension_metadata_key ? value : details;
  }
  return name.empty() || details.empty() ? std::string(name)
                                         : fmt::format("{}{}{}", name, tag_separator, details);
}

/// The type whose listed format stands for this one's.
data_type listed_type(const data_type& type, const host_layout& layout) {
  switch (type.id()) {
    case type_id::instant:
      return data_type::instant(type.unit(), type.unit() == time_unit::day ? type.zone() : "");
    case type_id::text:
    case type_id::padded_bytes:
      return type_id::bytes;
    case type_id::tagged:
      return stored(type) == key_type{scalar::i64} ? type_id::int64 : type;
    case type_id::category:
      return layout.form == element_form::numbers ? type_for(layout.type) : type;
    default:
      return type;
  }
}

}  // namespace

void require_arrow(bool sound, std::string_view fault) {
  if (!sound) {
    throw usage_error(fmt::format("the Arrow input is malformed: {}", fault));
  }
}

arrow_form form_of(const ArrowSchema& schema) {
  require_arrow(schema.release != nullptr, "its schema is missing, or has been released");
  require_arrow(schema.format != nullptr, "its schema has no format");
  arrow_form form = storage_form(schema.format);
  require_arrow(schema.n_children == 0, "its schema has children, which its format has not");
  if (form.type == type_id::int64 && schema.dictionary == nullptr) {
    if (std::string tag = tag_in(schema.metadata); !tag.empty()) {
      form.type = data_type::tagged(std::move(tag));
    }
  }
  return form;
}

std::optional<std::string> format_of(const data_type& type, const host_layout& layout) {
  if (type.id() == type_id::fixed_bytes) {
    return layout.form == element_form::fixed ? std::optional(fmt::format("w:{}", layout.width))
                                              : std::nullopt;
  }
  if (type.id() == type_id::decimal) {
    const bool narrow = layout.form == element_form::numbers &&
                        (layout.type == key_type{scalar::i64} ||
                         (layout.type == key_type{scalar::i32} && type.precision() <= 9));
    const std::string bits = layout.width == 16 ? "" : fmt::format(",{}", 8 * layout.width);
    return narrow || layout.form == element_form::long_integers
               ? std::optional(fmt::format("d:{},{}{}", type.precision(), type.scale(), bits))
               : std::nullopt;
  }
  const data_type listed = listed_type(type, layout);
  const auto found = std::ranges::find_if(listed_formats(), [&](const listed_format& one) {
    const host_layout& own = one.form.layout;
    return one.form.type == listed && own.form == layout.form &&
           (own.form == element_form::numbers
                ? own.type == layout.type
                : own.form != element_form::offsets || own.width == layout.width);
  });
  return found != listed_formats().end() ? std::optional(found->format + type.zone())
                                         : std::nullopt;
}

std::string metadata_of(const data_type& type) {
  std::string metadata;
  if (type.id() != type_id::tagged) {
    return metadata;
  }
  const auto add_count = [&](std::size_t count) {
    const auto number = static_cast<std::int32_t>(count);
    metadata.append(reinterpret_cast<const char*>(&number), sizeof(number));
  };
  const std::string name = type.name();
  std::string_view tag = std::string_view(name).substr(name.find('[') + 1);
  tag.remove_suffix(1);
  const std::size_t split = tag.find(tag_separator);
  add_count(2);
  for (const std::string_view text :
       {extension_name_key, tag.substr(0, split), extension_metadata_key,
        tag.substr(split == std::string_view::npos ? tag.size() : split + tag_separator.size())}) {
    add_count(text.size());
    metadata += text;
  }
  return metadata;
}

}  // namespace copse::detail
