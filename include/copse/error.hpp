#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

namespace copse {

/// The base of every exception that Copse throws. `verify()` throws it directly.
class error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// No device matches, or the device lacks what was asked of it.
class no_device : public error {
 public:
  using error::error;
};

/// The call breaks a rule of the API. Nothing was changed.
class usage_error : public error {
 public:
  using error::error;
};

/// A column's type does not suit the call, or does not compare with another's.
class type_error : public usage_error {
 public:
  using usage_error::usage_error;
};

/// A row lies past the end of its column.
class row_error : public usage_error {
 public:
  using usage_error::usage_error;
};

/// A sum, a result of arithmetic or a converted value does not fit its type. Nothing was changed.
class overflow_error : public error {
 public:
  using error::error;
};

/// The device cannot hold what was asked for. Nothing was changed.
class out_of_memory : public error {
 public:
  using error::error;
};

/// A file cannot be read or written, or does not hold what it should.
class file_error : public error {
 public:
  using error::error;
};

/// An OpenCL program did not compile. The message ends with the compiler's log.
class build_error : public error {
 public:
  build_error(const std::string& summary, const std::string& log)
      : error(summary + "\n" + log), log_start_(summary.size() + 1) {}

  [[nodiscard]] std::string log() const { return what() + log_start_; }

 private:
  std::size_t log_start_;
};

/// The driver failed. The message names the OpenCL call and its error code.
class device_error : public error {
 public:
  device_error(const std::string& message, int code) : error(message), code_(code) {}

  /// The OpenCL error code, such as `CL_OUT_OF_RESOURCES`.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

}  // namespace copse
