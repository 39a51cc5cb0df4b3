#pragma once

#include <string>
#include <string_view>

#include <copse/error.hpp>

namespace copse::detail {

/// The result of `work`. If that refuses its input, the message starts with `subject()`.
template <class Subject, class Work>
auto naming(Subject subject, Work work) {
  const auto told = [&](const error& cause) { return subject() + ": " + cause.what(); };
  try {
    return work();
  } catch (const type_error& cause) {
    throw type_error(told(cause));
  } catch (const row_error&) {
    throw;
  } catch (const usage_error& cause) {
    throw usage_error(told(cause));
  } catch (const overflow_error& cause) {
    throw overflow_error(told(cause));
  }
}

/// The same for work on one column of a table.
template <class Work>
auto naming_column(std::string_view name, Work work) {
  return naming([&] { return "column '" + std::string(name) + "'"; }, work);
}

}  // namespace copse::detail
