// A table as one of Arrow's record batches, and as a stream of that.

#include <cerrno>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include <copse/arrow.hpp>
#include <copse/table.hpp>

#include "column/naming.hpp"
#include "interop/arrow_owner.hpp"

namespace copse {
namespace detail {
namespace {

/// The columns of a batch. Arrow lets a consumer move each out, and release the rest.
template <class Struct>
struct batch_children {
  explicit batch_children(std::size_t count) : owners(count) {
    for (arrow_owner<Struct>& one : owners) {
      addresses.push_back(&one.held);
    }
  }

  std::vector<arrow_owner<Struct>> owners;
  std::vector<Struct*> addresses;
  const void* no_validity = nullptr;
};

template <class Struct>
arrow_owner<Struct> parent_of(Struct made, std::unique_ptr<batch_children<Struct>> children) {
  made.n_children = std::ssize(children->addresses);
  made.children = children->addresses.data();
  made.private_data = children.release();
  made.release = [](Struct* own) {
    delete static_cast<batch_children<Struct>*>(own->private_data);
    own->release = nullptr;
  };
  return arrow_owner(&made);
}

/// Any number of schemas can show it, since a stream may be asked for its own again and again.
struct batch_fields {
  std::vector<std::string> names;
  std::vector<arrow_owner<ArrowSchema>> types;
};

/// Shows a field or its dictionary, and keeps all the fields alive.
arrow_owner<ArrowSchema> view_of(ArrowSchema shown, std::shared_ptr<const batch_fields> fields) {
  struct share {
    std::shared_ptr<const batch_fields> fields;
    arrow_owner<ArrowSchema> dictionary{};
  };
  auto own = std::make_unique<share>(share{std::move(fields)});
  if (shown.dictionary != nullptr) {
    own->dictionary = view_of(*shown.dictionary, own->fields);
    shown.dictionary = &own->dictionary.held;
  }
  shown.private_data = own.release();
  shown.release = [](ArrowSchema* view) {
    delete static_cast<share*>(view->private_data);
    view->release = nullptr;
  };
  return arrow_owner(&shown);
}

struct exported_batch {
  explicit exported_batch(const table& whole) {
    const std::size_t count = whole.names().size();
    const auto made = std::make_shared<batch_fields>();
    made->names = whole.names();
    made->types.resize(count);
    auto children = std::make_unique<batch_children<ArrowArray>>(count);
    for (std::size_t i = 0; i < count; ++i) {
      naming_column(made->names[i].c_str(), [&] {
        if (made->names[i].find('\0') != std::string::npos) {
          throw usage_error("a NUL follows in its name, which Arrow cannot hold; rename it");
        }
        whole.columns()[i].to_arrow(&made->types[i].held, children->addresses[i]);
      });
    }
    ArrowArray batch{};
    batch.length = static_cast<std::int64_t>(whole.size());
    batch.n_buffers = 1;
    batch.buffers = &children->no_validity;
    rows = parent_of(batch, std::move(children));
    fields = made;
  }

  [[nodiscard]] arrow_owner<ArrowSchema> schema() const {
    auto children = std::make_unique<batch_children<ArrowSchema>>(fields->names.size());
    for (std::size_t i = 0; i < fields->names.size(); ++i) {
      children->owners[i] = view_of(fields->types[i].held, fields);
      children->owners[i].held.name = fields->names[i].c_str();
    }
    ArrowSchema made{};
    made.format = "+s";
    made.name = "";
    return parent_of(made, std::move(children));
  }

  std::shared_ptr<const batch_fields> fields;
  arrow_owner<ArrowArray> rows;
};

exported_batch& batch_in(ArrowArrayStream* stream) {
  return *static_cast<exported_batch*>(stream->private_data);
}

}  // namespace
}  // namespace detail

void table::to_arrow(ArrowSchema* schema, ArrowArray* batch) const {
  if (schema == nullptr || batch == nullptr) {
    throw usage_error("to_arrow fills a schema and an array; give it the addresses of both");
  }
  detail::exported_batch made(*this);
  made.schema().hand_over(schema);
  made.rows.hand_over(batch);
}

void table::to_arrow(ArrowArrayStream* stream) const {
  if (stream == nullptr) {
    throw usage_error("to_arrow fills a stream; give it the address of one");
  }
  ArrowArrayStream made{};
  made.private_data = new detail::exported_batch(*this);
  made.get_schema = [](ArrowArrayStream* own, ArrowSchema* out) noexcept {
    try {
      detail::batch_in(own).schema().hand_over(out);
      return 0;
    } catch (const std::bad_alloc&) {
      return ENOMEM;
    }
  };
  // After the batch, this hands over a released array, which ends the stream.
  made.get_next = [](ArrowArrayStream* own, ArrowArray* out) noexcept {
    detail::batch_in(own).rows.hand_over(out);
    return 0;
  };
  made.get_last_error = [](ArrowArrayStream*) noexcept -> const char* { return nullptr; };
  made.release = [](ArrowArrayStream* own) noexcept {
    delete &detail::batch_in(own);
    own->release = nullptr;
  };
  *stream = made;
}

}  // namespace copse
