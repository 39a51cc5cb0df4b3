#include "device/csv_keys.hpp"

#include <algorithm>

#include "device/host_column.hpp"
#include "formats/number.hpp"
#include "parallel/concatenate.hpp"

namespace tools {

namespace {

constexpr std::size_t most_columns = 16;

}  // namespace

csv_keys::csv_keys(key_kind kind, std::size_t count, const csv_keys* right)
    : kind_(kind),
      count_(count),
      right_encoding_(right != nullptr ? &right->encoding_ : nullptr),
      columns_(count > most_columns ? 1 : count) {}

csv_keys::csv_keys(std::vector<csv_keys*> parts) : csv_keys(parts[0]->kind_, parts[0]->count_) {
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    if (has_numbers()) {
      columns_[i].numbers = concatenate(
          parts, [&](csv_keys * part) -> auto& { return part->columns_[i].numbers; });
    } else {
      columns_[i].texts = concatenate_texts(
          parts, [&](csv_keys * part) -> auto& { return part->columns_[i].texts; });
    }
  }
  for (const csv_keys* part : parts) {
    for (const std::size_t row : part->nulls_) {
      nulls_.push_back(size_ + row);
    }
    size_ += part->size_;
    encoding_.append(part->encoding_);
  }
  encoding_.warn_if_mixed();
}

void csv_keys::read(const csv_reader& rows) {
  bool has_null = false;
  for (std::size_t i = 0; i < count_; ++i) {
    const std::string_view text = rows.key(i);
    std::int64_t number = 0;
    if (kind_ != key_kind::integer) {
      encoding_.note(text, rows.here(), right_encoding_);
      has_null = has_null || (kind_ == key_kind::text && text.empty());
    } else if (is_missing(text)) {
      has_null = true;
    } else {
      number = parse_number<std::int64_t>(text, rows.here(), "give --text for keys that are text");
    }

    if (is_folded()) {
      // With each text's length before it, no two keys run together.
      columns_[0].texts.characters.append(
          kind_ == key_kind::integer ? std::to_string(number) + ' '
                                     : std::to_string(text.size()).append(":").append(text));
    } else if (has_numbers()) {
      columns_[i].numbers.push_back(number);
    } else {
      columns_[i].texts.push_back(text);
    }
  }
  if (is_folded()) {
    columns_[0].texts.end_text();
  }
  if (has_null) {
    nulls_.push_back(size_);
  }
  ++size_;
}

std::vector<copse::column> csv_keys::columns(const copse::context& device) const {
  std::vector<copse::column> shown;
  shown.reserve(columns_.size());
  for (const key_column& column : columns_) {
    shown.push_back(has_numbers() ? host_column(device, column.numbers, nulls_)
                                  : host_column(device, column.texts, nulls_));
  }
  return shown;
}

std::optional<std::vector<std::string>> csv_keys::at(std::size_t row) const {
  if (std::ranges::binary_search(nulls_, row)) {
    return std::nullopt;
  }
  std::vector<std::string> key;
  key.reserve(columns_.size());
  for (const key_column& column : columns_) {
    key.push_back(has_numbers() ? std::to_string(column.numbers[row])
                                : std::string(column.texts[row]));
  }
  return key;
}

}  // namespace tools
