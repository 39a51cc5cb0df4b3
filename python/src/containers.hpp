#pragma once

#include <memory>

#include <copse/detail/any_dictionary.hpp>
#include <copse/detail/any_index.hpp>

#include "calls.hpp"

namespace copse::python {

template <class Container>
struct guarded {
  std::shared_ptr<locked_context> owner;
  Container inner;
};

using guarded_index = guarded<detail::any_index>;
using guarded_dictionary = guarded<detail::any_dictionary>;

}  // namespace copse::python
