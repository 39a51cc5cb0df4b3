#include <copse/table.hpp>

#include <algorithm>
#include <span>
#include <unordered_map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "column/naming.hpp"
#include "memory/allocation.hpp"

namespace copse {
namespace {

// More would bury the name that is missing.
constexpr std::size_t most_listed_names = 20;

table table_of_pairs(std::span<const std::pair<std::string, column>> named) {
  std::vector<std::string> names;
  std::vector<column> columns;
  for (const auto& [name, values] : named) {
    names.push_back(name);
    columns.push_back(values);
  }
  return {std::move(names), std::move(columns)};
}

}  // namespace

struct table::state {
  std::vector<std::string> names;
  std::vector<column> columns;
  /// Its keys show `names`.
  std::unordered_map<std::string_view, std::size_t> positions;
};

table::table(std::vector<std::string> names, std::vector<column> columns) {
  if (names.size() != columns.size()) {
    throw usage_error(fmt::format("{} names came with {} columns; give one for each", names.size(),
                                  columns.size()));
  }
  const auto own = std::make_shared<state>();
  own->names = std::move(names);
  own->columns = std::move(columns);
  own->positions.reserve(own->names.size());
  for (std::size_t i = 0; i < own->names.size(); ++i) {
    const std::string& name = own->names[i];
    const column& first = own->columns.front();
    const column& values = own->columns[i];
    if (!own->positions.emplace(name, i).second) {
      throw usage_error(fmt::format("two columns have the name '{}'; rename one", name));
    }
    if (values.size() != first.size()) {
      throw usage_error(
          fmt::format("column '{}' has {} rows, but '{}' has {}; give them one length", name,
                      values.size(), own->names.front(), first.size()));
    }
    detail::naming_column(name,
                          [&] { detail::require_same_context(first.context(), values.context()); });
  }
  inner_ = own;
}

table::table(std::initializer_list<std::pair<std::string, column>> named)
    : table(table_of_pairs({named.begin(), named.size()})) {}

const std::vector<std::string>& table::names() const noexcept { return inner_->names; }

const std::vector<column>& table::columns() const noexcept { return inner_->columns; }

std::size_t table::size() const noexcept {
  return columns().empty() ? 0 : columns().front().size();
}

bool table::contains(std::string_view name) const { return inner_->positions.contains(name); }

std::size_t table::position_of(std::string_view name) const {
  if (const auto found = inner_->positions.find(name); found != inner_->positions.end()) {
    return found->second;
  }
  const auto listed = std::span(names()).first(std::min(names().size(), most_listed_names));
  const std::size_t others = names().size() - listed.size();
  throw name_error(
      fmt::format("the table has no column '{}'; it has {}{}", name,
                  listed.empty() ? "none" : fmt::format("'{}'", fmt::join(listed, "', '")),
                  others == 0 ? "" : fmt::format(" and {} more", others)));
}

const column& table::operator[](std::string_view name) const {
  return columns()[position_of(name)];
}

table table::select(const std::vector<std::string>& wanted) const {
  std::vector<column> chosen;
  chosen.reserve(wanted.size());
  for (const std::string& name : wanted) {
    chosen.push_back((*this)[name]);
  }
  return {wanted, std::move(chosen)};
}

table table::assign(const table& more) const {
  if (!names().empty() && !more.names().empty() && more.size() != size()) {
    throw usage_error(fmt::format("column '{}' has {} rows, but the table has {}; give it as many",
                                  more.names().front(), more.size(), size()));
  }
  std::vector<std::string> all_names = names();
  std::vector<column> all = columns();
  for (std::size_t i = 0; i < more.names().size(); ++i) {
    if (const std::string& name = more.names()[i]; contains(name)) {
      all[position_of(name)] = more.columns()[i];
    } else {
      all_names.push_back(name);
      all.push_back(more.columns()[i]);
    }
  }
  return {std::move(all_names), std::move(all)};
}

table table::slice(std::size_t first, std::size_t count) const {
  if (first > size() || count > size() - first) {
    throw row_error(
        fmt::format("{} rows from row {} asked for, but the table has {}", count, first, size()));
  }
  std::vector<column> parts = columns();
  for (column& one : parts) {
    one = one.slice(first, count);
  }
  return {names(), std::move(parts)};
}

table table::to_device() const {
  std::vector<column> moved = columns();
  for (std::size_t i = 0; i < moved.size(); ++i) {
    moved[i] = detail::naming_column(names()[i], [&] { return moved[i].to_device(); });
  }
  return {names(), std::move(moved)};
}

}  // namespace copse
