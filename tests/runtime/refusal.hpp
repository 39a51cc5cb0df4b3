#pragma once

#include <functional>
#include <initializer_list>
#include <string>

#include <copse/error.hpp>

#include "harness/catch.hpp"

namespace copse::test {

/// What is wrong with the way `action` fails, or an empty string.
template <class Error>
std::string flaw_in_refusal(const std::function<void()>& action,
                            std::initializer_list<std::string> parts) {
  try {
    action();
  } catch (const Error& thrown) {
    const std::string message = thrown.what();
    for (const std::string& part : parts) {
      if (message.find(part) == std::string::npos) {
        return std::string("'").append(part).append("' is not in: ").append(message);
      }
    }
    return {};
  }
  return "nothing was thrown";
}

}  // namespace copse::test

/// Checks that `expression` throws `Error`, with each of the other arguments in its message.
#define CHECK_REFUSED(Error, expression, ...)                     \
  do {                                                            \
    const std::string flaw = copse::test::flaw_in_refusal<Error>( \
        [&] { static_cast<void>(expression); }, {__VA_ARGS__});   \
    if (flaw.empty()) {                                           \
      SUCCEED(#expression);                                       \
    } else {                                                      \
      FAIL_CHECK(#expression ": " << flaw);                       \
    }                                                             \
  } while (false)
