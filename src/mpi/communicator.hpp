#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <utility>

#include <mpi.h>

namespace copse::detail {

/// A duplicate of the user's communicator, on which an error of MPI itself ends the job. Its
/// collective calls allocate nothing, so a rank cannot drop out of one.
class communicator {
 public:
  communicator() = default;
  explicit communicator(MPI_Comm original);
  communicator(const communicator&) = delete;
  communicator& operator=(const communicator&) = delete;
  ~communicator();

  void swap(communicator& other) noexcept { std::swap(native_, other.native_); }

  [[nodiscard]] MPI_Comm native() const noexcept { return native_; }
  [[nodiscard]] std::size_t rank() const noexcept;
  [[nodiscard]] std::size_t size() const noexcept;

  /// Runs a step that involves no other rank. If it throws anywhere, every rank throws the lowest
  /// failing rank's exception. Between collective calls, whatever can throw belongs in such a step.
  template <class Step>
  void together(Step step) const {
    std::exception_ptr failure;
    try {
      step();
    } catch (...) {
      failure = std::current_exception();
    }
    share(failure);
  }

  /// Throws `usage_error` on every rank unless all give the same value.
  void require_same(std::uint32_t value, const char* message) const;

  [[nodiscard]] std::uint64_t maximum(std::uint64_t value) const noexcept;
  [[nodiscard]] std::uint64_t sum(std::uint64_t value) const noexcept;
  [[nodiscard]] std::uint64_t sum_of_lower_ranks(std::uint64_t value) const noexcept;

 private:
  void share(const std::exception_ptr& failure) const;

  MPI_Comm native_ = MPI_COMM_NULL;
};

}  // namespace copse::detail
