#pragma once

#include <string>
#include <string_view>

/// Each target defines this. Any exception but a `copse::file_error` is a finding.
void fuzz(std::string_view input);

/// The path of a file in memory that holds `content` until the next call.
const std::string& as_file(std::string_view content);

/// Ends the run unless `condition` holds.
void expect(bool condition, const char* promise);
