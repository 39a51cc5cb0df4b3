#include "interop/arrow_import.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>
#include <new>
#include <system_error>
#include <tuple>

#include <fmt/core.h>

#include <copse/error.hpp>

#include "column/host_bits.hpp"
#include "column/host_numbers.hpp"
#include "column/naming.hpp"
#include "interop/arrow_formats.hpp"
#include "interop/arrow_owner.hpp"

namespace copse {
namespace detail {
namespace {

/// A view's buffers follow its validity and the views, and their sizes come last.
constexpr std::int64_t buffers_beside_variadic = 3;

const std::byte* buffer_of(const ArrowArray& array, std::int64_t number) {
  return static_cast<const std::byte*>(array.buffers[number]);
}

bool has_buffer_count(element_form form, std::int64_t count) {
  switch (form) {
    case element_form::absent:
      // Polars gives nulls a validity buffer.
      return count == 0 || count == 1;
    case element_form::offsets:
      return count == 3;
    case element_form::views:
      return count >= buffers_beside_variadic && count <= INT32_MAX;
    default:
      return count == 2;
  }
}

void check_structure(const ArrowArray& array, const host_layout& layout, bool coded) {
  require_arrow(array.release != nullptr, "its array is missing, or has been released");
  require_arrow(array.length >= 0 && array.offset >= 0, "its length or its offset is negative");
  const auto width = static_cast<std::int64_t>(std::max<std::size_t>(layout.width, 1));
  require_arrow(array.length < PTRDIFF_MAX / width - array.offset,
                "its length and its offset are more than memory can hold");
  require_arrow(array.null_count >= -1 && array.null_count <= array.length,
                "its count of nulls is negative, or more than its length");
  require_arrow(array.n_children == 0, "its array has children, which its format has not");
  require_arrow(has_buffer_count(layout.form, array.n_buffers),
                "it has the wrong number of buffers for its format");
  require_arrow(array.buffers != nullptr || layout.form == element_form::absent,
                "its buffers are missing");
  require_arrow((array.dictionary != nullptr) == coded,
                "only one of its schema and its array has a dictionary");
}

std::span<const std::byte> characters_at(const std::byte* start, std::int64_t size) {
  require_arrow(size >= 0, "a buffer of its strings has a negative size");
  require_arrow(start != nullptr || size == 0, "a buffer of its strings is missing");
  return {start, static_cast<std::size_t>(size)};
}

/// Of an array whose structure has been checked.
host_chunk chunk_from(const ArrowArray& array, const host_layout& layout,
                      std::shared_ptr<const void> owner) {
  host_chunk chunk{.size = static_cast<std::size_t>(array.length), .owner = std::move(owner)};
  if (chunk.size == 0 || layout.form == element_form::absent) {
    return chunk;
  }
  require_arrow(array.buffers[0] != nullptr || array.null_count <= 0,
                "it has nulls, but its validity buffer is missing");
  require_arrow(
      array.buffers[1] != nullptr || (layout.form == element_form::fixed && layout.width == 0),
      "the buffer of its elements is missing");
  chunk.nulls =
      array.null_count == 0 ? nullptr : static_cast<const std::uint8_t*>(array.buffers[0]);
  chunk.first_bit = static_cast<std::size_t>(array.offset);
  chunk.stride = static_cast<std::ptrdiff_t>(layout.width);
  chunk.elements = buffer_of(array, 1) + array.offset * chunk.stride;
  if (layout.form == element_form::offsets) {
    // Only the last offset tells how many bytes there are.
    const std::byte* const last = chunk.element(chunk.size);
    chunk.characters = {
        characters_at(buffer_of(array, 2), layout.width == sizeof(std::int32_t)
                                               ? load_unaligned<std::int32_t>(last)
                                               : load_unaligned<std::int64_t>(last))};
  } else if (layout.form == element_form::views) {
    const std::byte* sizes = buffer_of(array, array.n_buffers - 1);
    for (std::int64_t number = 2; number < array.n_buffers - 1; ++number) {
      require_arrow(sizes != nullptr, "the sizes of its strings' buffers are missing");
      chunk.characters.push_back(
          characters_at(buffer_of(array, number), load_unaligned<std::int64_t>(sizes)));
      sizes += sizeof(std::int64_t);
    }
  }
  return chunk;
}

/// Whether two chunks without nulls have the same bytes, as the dictionaries of a file's parts do.
bool are_copies(const host_chunk& one, const host_chunk& other, const host_layout& layout) {
  const auto same_bytes = [](std::span<const std::byte> a, std::span<const std::byte> b) {
    return a.size() == b.size() &&
           (a.empty() || a.data() == b.data() || std::memcmp(a.data(), b.data(), a.size()) == 0);
  };
  const std::size_t bytes =
      (one.size + (layout.form == element_form::offsets ? 1 : 0)) * layout.width;
  return one.size == other.size && one.size != 0 && bytes != 0 && one.nulls == nullptr &&
         other.nulls == nullptr && same_bytes({one.elements, bytes}, {other.elements, bytes}) &&
         std::ranges::equal(one.characters, other.characters, same_bytes);
}

/// The chunks of one column.
struct chunk_list {
  void add(host_chunk chunk) {
    require_arrow(chunk.size <= PTRDIFF_MAX - size,
                  "its chunks have more rows than can be counted");
    size += chunk.size;
    chunks.push_back(std::move(chunk));
  }

  arrow_form form;
  std::vector<host_chunk> chunks{};
  std::size_t size = 0;
};

class arrow_reader {
 public:
  explicit arrow_reader(const ArrowSchema& schema) : rows_{form_of(schema)} {
    if (schema.dictionary == nullptr) {
      return;
    }
    require_arrow(is_integer(rows_.form.type), "the indices of its dictionary are not integers");
    categories_ = {form_of(*schema.dictionary)};
    if (schema.dictionary->dictionary != nullptr) {
      throw type_error("a column cannot hold a dictionary of dictionaries; decode one of them");
    }
    rows_.form.type = data_type::category(categories_->form.type,
                                          (schema.flags & ARROW_FLAG_DICTIONARY_ORDERED) != 0);
  }

  void add(arrow_owner<ArrowArray> given) {
    const auto owner = std::make_shared<arrow_owner<ArrowArray>>(std::move(given));
    add(owner->held, owner);
  }

  void add(const ArrowArray& array, const std::shared_ptr<const void>& owner) {
    check_structure(array, rows_.form.layout, categories_.has_value());
    host_chunk chunk = chunk_from(array, rows_.form.layout, owner);
    if (categories_) {
      chunk.first_category = place_dictionary(*categories_, *array.dictionary, owner);
      chunk.category_count = static_cast<std::size_t>(array.dictionary->length);
    }
    rows_.add(std::move(chunk));
  }

  column finish(const context& device) && {
    const auto made = [&](chunk_list& list, std::optional<column> categories) {
      return make_host_column(device, list.form.type, list.form.layout, std::move(list.chunks),
                              std::move(categories));
    };
    if (!categories_) {
      return made(rows_, std::nullopt);
    }
    const column categories = made(*categories_, std::nullopt);
    const std::vector<std::size_t>& starts = state_of(categories).host->starts();
    if (starts.size() > 2) {
      state_of(categories).later_lists.assign(starts.begin() + 1, starts.end() - 1);
    }
    return made(rows_, categories);
  }

 private:
  /// Where it starts among the categories, which it joins unless it is one of those before, or a
  /// copy of the last.
  std::uint32_t place_dictionary(chunk_list& categories, const ArrowArray& dictionary,
                                 const std::shared_ptr<const void>& owner) {
    check_structure(dictionary, categories.form.layout, false);
    host_chunk chunk = chunk_from(dictionary, categories.form.layout, owner);
    std::vector<const void*> buffers{chunk.elements, chunk.nulls};
    for (const std::span<const std::byte> characters : chunk.characters) {
      buffers.push_back(characters.data());
    }
    const auto [place, is_new] =
        places_.try_emplace({chunk.first_bit, chunk.size, std::move(buffers)},
                            static_cast<std::uint32_t>(categories.size));
    if (is_new && !categories.chunks.empty() &&
        are_copies(chunk, categories.chunks.back(), categories.form.layout)) {
      place->second -= static_cast<std::uint32_t>(chunk.size);
    } else if (is_new) {
      categories.add(std::move(chunk));
    }
    if (categories.size > INT32_MAX) {
      throw usage_error(
          fmt::format("the dictionaries have {} values, but a column has at most {} categories; "
                      "unify or decode them",
                      categories.size, INT32_MAX));
    }
    return place->second;
  }

  chunk_list rows_;
  std::optional<chunk_list> categories_;
  std::map<std::tuple<std::size_t, std::size_t, std::vector<const void*>>, std::uint32_t> places_;
};

/// Reads arrays of structs, whose fields are a table's columns.
class batch_reader {
 public:
  explicit batch_reader(const ArrowSchema& schema) {
    require_arrow(schema.release != nullptr && schema.format != nullptr,
                  "its schema is missing, or has been released");
    if (std::string_view(schema.format) != "+s") {
      throw type_error(fmt::format(
          "a table comes from record batches, but this has Arrow's format '{}'", schema.format));
    }
    for (const ArrowSchema* field : children_of(schema)) {
      names_.emplace_back(field->name != nullptr ? field->name : "");
      fields_.push_back(naming_column(names_.back(), [&] { return arrow_reader(*field); }));
    }
  }

  void add(arrow_owner<ArrowArray> given) {
    const auto owner = std::make_shared<arrow_owner<ArrowArray>>(std::move(given));
    const ArrowArray& batch = owner->held;
    require_arrow(batch.release != nullptr, "its array is missing, or has been released");
    require_arrow(batch.length >= 0 && batch.offset >= 0, "its length or its offset is negative");
    const std::span<ArrowArray* const> children = children_of(batch);
    require_arrow(children.size() == fields_.size(), "a batch has other columns than its schema");
    for (std::size_t i = 0; i < children.size(); ++i) {
      naming_column(names_[i], [&] { fields_[i].add(rows_within(batch, *children[i]), owner); });
    }
    if (has_null_rows(batch)) {
      throw usage_error("a row of this array of structs is null, which a table's row cannot be");
    }
  }

  table finish(const context& device) && {
    std::vector<column> columns;
    columns.reserve(fields_.size());
    for (arrow_reader& field : fields_) {
      columns.push_back(std::move(field).finish(device));
    }
    return {std::move(names_), std::move(columns)};
  }

 private:
  template <class Struct>
  static std::span<Struct* const> children_of(const Struct& parent) {
    require_arrow(parent.n_children == 0 || (parent.n_children > 0 && parent.children != nullptr),
                  "its columns are missing");
    const std::span<Struct* const> all(parent.children,
                                       static_cast<std::size_t>(parent.n_children));
    require_arrow(std::ranges::count(all, nullptr) == 0, "one of its columns is missing");
    return all;
  }

  /// The offset and the length of a struct apply to its fields too.
  static ArrowArray rows_within(const ArrowArray& batch, ArrowArray field) {
    require_arrow(field.offset >= 0 && field.length >= batch.offset &&
                      field.length - batch.offset >= batch.length &&
                      field.length <= PTRDIFF_MAX - field.offset,
                  "it lacks rows of its batch");
    if (field.length != batch.length && field.null_count > 0) {
      // Only whether there may be nulls is read from this.
      field.null_count = std::min(field.null_count, batch.length);
    }
    field.offset += batch.offset;
    field.length = batch.length;
    return field;
  }

  static bool has_null_rows(const ArrowArray& batch) {
    require_arrow(batch.n_buffers == 1 && batch.buffers != nullptr,
                  "it has the wrong number of buffers for its format");
    const auto* const validity = static_cast<const std::uint8_t*>(batch.buffers[0]);
    const auto first = static_cast<std::size_t>(batch.offset);
    // A count of -1 says that nobody has counted them.
    for (std::int64_t i = 0; batch.null_count < 0 && validity != nullptr && i < batch.length; ++i) {
      if (bit_at(validity, first + static_cast<std::size_t>(i)) == 0) {
        return true;
      }
    }
    return batch.null_count > 0;
  }

  std::vector<std::string> names_;
  std::vector<arrow_reader> fields_;
};

/// What one of a stream's functions gives.
template <class Struct>
arrow_owner<Struct> next_from(ArrowArrayStream& stream, int (*get)(ArrowArrayStream*, Struct*)) {
  require_arrow(get != nullptr, "its stream lacks a function");
  Struct given{};
  if (const int code = get(&stream, &given); code != 0) {
    const char* const cause =
        stream.get_last_error != nullptr ? stream.get_last_error(&stream) : nullptr;
    if (code == ENOMEM && cause == nullptr) {
      throw std::bad_alloc();
    }
    throw usage_error(
        fmt::format("the Arrow stream failed: {}",
                    cause != nullptr ? cause : std::generic_category().message(code)));
  }
  return arrow_owner(&given);
}

column with_rows_checked(const column& values) {
  const column_state& own = state_of(values);
  if (own.categories) {
    state_of(*own.categories).host->check(own.device);
  }
  own.host->check(own.device);
  return values;
}

table with_rows_checked(const table& whole) {
  for (std::size_t i = 0; i < whole.names().size(); ++i) {
    naming_column(whole.names()[i], [&] { return with_rows_checked(whole.columns()[i]); });
  }
  return whole;
}

template <class Reader>
auto read_array(const context& device, ArrowSchema* schema, ArrowArray* array) {
  const arrow_owner type(schema);
  arrow_owner rows(array);
  Reader reader(type.held);
  reader.add(std::move(rows));
  return std::move(reader).finish(device);
}

template <class Reader>
auto read_stream(const context& device, ArrowArrayStream* stream) {
  arrow_owner source(stream);
  require_arrow(source.held.release != nullptr, "its stream is missing, or has been released");
  Reader reader(next_from(source.held, source.held.get_schema).held);
  while (true) {
    arrow_owner next = next_from(source.held, source.held.get_next);
    if (next.held.release == nullptr) {
      return std::move(reader).finish(device);
    }
    reader.add(std::move(next));
  }
}

}  // namespace

column import_arrow(const context& device, ArrowSchema* schema, ArrowArray* array) {
  return read_array<arrow_reader>(device, schema, array);
}

column import_arrow(const context& device, ArrowArrayStream* stream) {
  return read_stream<arrow_reader>(device, stream);
}

table import_batches(const context& device, ArrowSchema* schema, ArrowArray* batch) {
  return read_array<batch_reader>(device, schema, batch);
}

table import_batches(const context& device, ArrowArrayStream* stream) {
  return read_stream<batch_reader>(device, stream);
}

}  // namespace detail

table table::from_arrow(const context& device, ArrowSchema* schema, ArrowArray* batch) {
  return detail::with_rows_checked(detail::import_batches(device, schema, batch));
}

table table::from_arrow(const context& device, ArrowArrayStream* stream) {
  return detail::with_rows_checked(detail::import_batches(device, stream));
}

column column::from_arrow(const copse::context& device, ArrowSchema* schema, ArrowArray* array) {
  return detail::with_rows_checked(detail::import_arrow(device, schema, array));
}

column column::from_arrow(const copse::context& device, ArrowArrayStream* stream) {
  return detail::with_rows_checked(detail::import_arrow(device, stream));
}

}  // namespace copse
