#pragma once

// From a scenario's values to types.

#include <stdexcept>

#include <copse/bst.hpp>
#include <copse/btree.hpp>
#include <copse/hash_table.hpp>
#include <copse/sorted_index.hpp>

#include "harness/keys.hpp"
#include "harness/scenario.hpp"
#include "harness/timing.hpp"

namespace bench {

/// Calls `run(key)` with a key of this width.
measurement with_key_type(width bits, const auto& run) {
  return bits == width::u32 ? run(u32{}) : bits == width::u64 ? run(u64{}) : run(u128{});
}

/// Calls `run(build)`, where `build(device, keys)` gives this container from any batch.
template <class K>
measurement with_builder(contender who, const auto& run) {
  using device = const copse::context&;
  switch (who) {
    case contender::sorted_index:
    case contender::compact:
      return run([who](device on, const auto& from) {
        return copse::sorted_index<K>(on, from, {.compact = who == contender::compact});
      });
    case contender::btree:
      return run([](device on, const auto& from) { return copse::btree<K>(on, from); });
    case contender::hash_table:
      return run([](device on, const auto& from) { return copse::hash_table<K>(on, from); });
    case contender::bst:
      return run([](device on, const auto& from) { return copse::bst<K>(on, from); });
    default:
      throw std::logic_error(name_of(who) + " is no Copse container");
  }
}

}  // namespace bench
