#pragma once

// The capsules in which Python passes Arrow's structs.

#include <memory>

#include <copse/arrow.hpp>

#include "calls.hpp"

namespace copse::python {

/// A consumer moves the struct out, and marks it as released.
template <class Struct>
nb::capsule capsule_for(const char* name) {
  return {new Struct{}, name, [](void* held) noexcept {
            const std::unique_ptr<Struct> own(static_cast<Struct*>(held));
            if (own->release != nullptr) {
              own->release(own.get());
            }
          }};
}

template <class Struct>
Struct* struct_in(const nb::capsule& capsule, const char* name) {
  return static_cast<Struct*>(capsule.data(name));
}

}  // namespace copse::python
