#include "index/dictionary/held_keys.hpp"

#include <array>
#include <vector>

#include <copse/error.hpp>

#include "algorithms/gather_text.hpp"
#include "algorithms/transfer.hpp"
#include "column/concatenate.hpp"
#include "types/rules.hpp"

namespace copse::detail {

any_dictionary dictionary_for(const context& device, std::span<const shared_column> key) {
  std::vector<key_type> types;
  for (const shared_column& one : key) {
    types.push_back(one.type);
  }
  return {device, types};
}

shared_column inserted(any_dictionary& dictionary, std::span<const shared_column> key) {
  return filled_column(dictionary.owner(), key.front().size, row_type,
                       [&](const typed_output& codes) { dictionary.insert(views_of(key), codes); });
}

shared_column found_in(const any_dictionary& dictionary, std::span<const shared_column> key) {
  return filled_column(dictionary.owner(), key.front().size, row_type,
                       [&](const typed_output& codes) { dictionary.find(views_of(key), codes); });
}

void refuse_padded_twins() {
  throw usage_error(
      "some keys differ only in the zeros at their ends, which bytes of NumPy's dtype S cannot "
      "tell apart; give a list of bytes");
}

shared_column as_held(const any_dictionary& dictionary, std::size_t position, const data_type& held,
                      const shared_column& elements, const data_type& given) {
  if (given.values().id() != type_id::padded_bytes || held.id() == type_id::padded_bytes) {
    return elements;
  }
  const context& device = dictionary.owner();
  const shared_column keys(dictionary.keys(position), {scalar::text});
  const shared_column stripped(without_padding(on_device(device, keys)));
  if (stripped.characters.size == keys.characters.size) {
    return elements;
  }
  any_dictionary exact = dictionary_for(device, {&keys, 1});
  inserted(exact, {&keys, 1});
  any_dictionary padded = dictionary_for(device, {&keys, 1});
  buffer firsts(device, sizeof(row), 0);
  const auto enter = [&](const typed_column& strings, std::size_t base) {
    return filled_column(device, strings.size, row_type, [&](const typed_output& codes) {
      padded.insert({&strings, 1}, codes, &firsts, base);
    });
  };
  enter(stripped, 0);
  if (padded.size() != exact.size()) {
    refuse_padded_twins();
  }
  const shared_column codes = enter(elements, keys.size);
  const shared_column both(concatenate(device, std::array<typed_column, 2>{keys, elements}),
                           keys.type);
  return gathered(device, both,
                  gathered(device, shared_column(std::move(firsts), row_type), codes));
}

}  // namespace copse::detail
