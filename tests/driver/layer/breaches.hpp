#pragma once

#include <string>

namespace copse::test::strict {

/// Thrown by a check, to refuse the call that it checks.
struct breach {
  std::string what;
};

void report(const std::string& call, const std::string& what);

/// The layer's state is never destroyed: programs may call OpenCL from their static destructors.
template <class State>
State& the() {
  static auto* const state = new State;
  return *state;
}

}  // namespace copse::test::strict
