#include "column/checks.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/offsets.hpp"
#include "memory/allocation.hpp"
#include "runtime/key_type.hpp"

namespace copse::detail {
namespace {

void check_presence(raw_column given, std::size_t element_bytes, std::string_view what) {
  if (given.device != nullptr) {
    static_cast<void>(given.device->memory());
    given.device->check_range(given.first, given.size);
  }
  if (given.device != nullptr ? given.device->element_bytes() != element_bytes
                              : given.host == nullptr && given.size != 0) {
    throw usage_error(
        fmt::format("the {} lie in no memory of elements of {} bytes", what, element_bytes));
  }
}

}  // namespace

void check_type(key_type given, key_type type, std::string_view what) {
  if (given != type) {
    throw usage_error(fmt::format("the {} are of type {}, but must be {}; convert them", what,
                                  name_of(given), name_of(type)));
  }
}

void check_readable(const context& device, const typed_column& given) {
  for (const buffer* part : {given.device, given.characters.device}) {
    if (part != nullptr) {
      part->memory()->lend(device, access::read);
    }
  }
}

void check_column(const typed_column& given, key_type type, std::string_view what) {
  check_type(given.type, type, what);
  if (!is_text(type)) {
    return check_presence(given, bytes_of(type), what);
  }
  check_presence({given.host, given.device, given.size + 1, given.first}, bytes_of(type), what);
  check_presence(given.characters, 1, what);
  if ((given.device == nullptr) != (given.characters.device == nullptr)) {
    throw usage_error(
        "the offsets and the bytes of strings must both be on the host or the device");
  }
  // Those on the device were checked when they came there.
  if (given.device == nullptr) {
    check_offsets({given.host, nullptr, given.size + 1}, given.characters.size, string_offsets);
  }
}

void check_column(const typed_output& given, key_type type, std::string_view what) {
  check_column(typed_column{{given.host, given.device, given.size, given.first}, given.type}, type,
               what);
}

void check_numbers(const typed_column& given, std::string_view what) {
  if (!is_number(given.type)) {
    throw usage_error(
        fmt::format("the {} are of type {}, but must be numbers", what, name_of(given.type)));
  }
  check_column(given, given.type, what);
}

void check_lengths(raw_column one, raw_column other) {
  if (one.size != other.size) {
    throw usage_error(fmt::format("a column of {} rows came with one of {}; give them one length",
                                  one.size, other.size));
  }
}

void check_key_width(std::size_t columns) {
  if (columns == 0 || columns > most_key_columns) {
    throw usage_error(fmt::format("a key of {} columns given, but it has at least 1 and at most {}",
                                  columns, most_key_columns));
  }
}

void check_key(std::span<const typed_column> columns) {
  // The words that stand for a user's key may be more than its columns.
  check_key_width(std::min(columns.size(), most_key_columns));
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const typed_column& one = columns[i];
    if (!is_key(one.type) && !is_text(one.type)) {
      throw usage_error(fmt::format(
          "column {} of the key is of type {}; give numbers of 32 or 64 bits, pairs or strings", i,
          name_of(one.type)));
    }
    if (one.size != columns[0].size) {
      throw usage_error(
          fmt::format("column {} of the key has {} rows, but column 0 has {}; give them one length",
                      i, one.size, columns[0].size));
    }
    check_column(one, one.type, "keys");
  }
}

void check_row_count(std::size_t rows) {
  if (rows >= npos) {
    throw usage_error(
        fmt::format("{} rows given, but at most {} can be numbered; split them", rows, npos - 1));
  }
}

void check_output(raw_column input, std::size_t input_bytes, output_column out,
                  std::size_t out_bytes) {
  if (out.size != input.size) {
    throw usage_error(fmt::format(
        "the batch has {} queries, but the output has room for {}; give it the same size",
        input.size, out.size));
  }
  const std::size_t from = reinterpret_cast<std::uintptr_t>(input.host) + input.first * input_bytes;
  const std::size_t to = reinterpret_cast<std::uintptr_t>(out.host) + out.first * out_bytes;
  if (input.device == out.device && from < to + out.size * out_bytes &&
      to < from + input.size * input_bytes) {
    throw usage_error("the output overlaps the batch; give it memory of its own");
  }
}

}  // namespace copse::detail
