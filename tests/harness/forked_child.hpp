#pragma once

#include <functional>
#include <string>

namespace copse::test {

/// Runs `action` in a fork of this process, and gives the text that it returns, or the message of
/// what it throws. A child that crashes, or hangs until an alarm ends it, adds its status.
/// Assertions are lost in the child, so make them on the text.
std::string in_forked_child(const std::function<std::string()>& action);

}  // namespace copse::test
