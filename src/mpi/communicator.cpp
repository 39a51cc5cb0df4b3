#include "mpi/communicator.hpp"

#include <array>
#include <cstdio>
#include <new>
#include <string>

#include <copse/error.hpp>

namespace copse::detail {
namespace {

bool mpi_is_running() {
  int started = 0;
  int ended = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&ended);
  return started != 0 && ended == 0;
}

/// An exception as plain bytes, which a rank with no memory left can still send.
struct failure_report {
  enum class kind { other, no_device, usage, memory, build, device };

  kind type = kind::other;
  int code = 0;
  std::array<char, 4096> message{};
};

failure_report report_of(const std::exception_ptr& failure, int rank) {
  using kind = failure_report::kind;
  const auto report = [&](kind type, const char* text, int code = 0) {
    failure_report result{type, code};
    std::snprintf(result.message.data(), result.message.size(), "rank %d: %s", rank, text);
    return result;
  };
  try {
    std::rethrow_exception(failure);
  } catch (const no_device& cause) {
    return report(kind::no_device, cause.what());
  } catch (const usage_error& cause) {
    return report(kind::usage, cause.what());
  } catch (const out_of_memory& cause) {
    return report(kind::memory, cause.what());
  } catch (const std::bad_alloc&) {
    return report(kind::memory, "the host is out of memory; use smaller batches or more nodes");
  } catch (const build_error& cause) {
    return report(kind::build, cause.what());
  } catch (const device_error& cause) {
    return report(kind::device, cause.what(), cause.code());
  } catch (const std::exception& cause) {
    return report(kind::other, cause.what());
  } catch (...) {
    return report(kind::other, "an exception of unknown type");
  }
}

[[noreturn]] void throw_reported(const failure_report& report) {
  const std::string message = report.message.data();
  switch (report.type) {
    case failure_report::kind::no_device:
      throw no_device(message);
    case failure_report::kind::usage:
      throw usage_error(message);
    case failure_report::kind::memory:
      throw out_of_memory(message);
    case failure_report::kind::build: {
      const std::size_t line_end = message.find('\n');
      throw build_error(message.substr(0, line_end), message.substr(line_end + 1));
    }
    case failure_report::kind::device:
      throw device_error(message, report.code);
    case failure_report::kind::other:
      break;
  }
  throw error(message);
}

}  // namespace

communicator::communicator(MPI_Comm original) {
  if (!mpi_is_running()) {
    throw usage_error("MPI is not running; use copse::mpi between MPI_Init and MPI_Finalize");
  }
  int between_groups = 0;
  if (original != MPI_COMM_NULL) {
    MPI_Comm_test_inter(original, &between_groups);
  }
  if (original == MPI_COMM_NULL || between_groups != 0) {
    throw usage_error(
        "the communicator is null or joins two groups; give one such as MPI_COMM_WORLD");
  }
  if (const int status = MPI_Comm_dup(original, &native_); status != MPI_SUCCESS) {
    MPI_Abort(original, status);
  }
  MPI_Comm_set_errhandler(native_, MPI_ERRORS_ARE_FATAL);
}

communicator::~communicator() {
  // An index that is a local of main outlives MPI_Finalize.
  if (native_ != MPI_COMM_NULL && mpi_is_running()) {
    MPI_Comm_free(&native_);
  }
}

std::size_t communicator::rank() const noexcept {
  int own = 0;
  MPI_Comm_rank(native_, &own);
  return static_cast<std::size_t>(own);
}

std::size_t communicator::size() const noexcept {
  int count = 0;
  MPI_Comm_size(native_, &count);
  return static_cast<std::size_t>(count);
}

void communicator::require_same(std::uint32_t value, const char* message) const {
  if (!mpi_is_running()) {
    throw usage_error("MPI has been finalized; query the index before MPI_Finalize");
  }
  std::array<std::uint32_t, 2> bits{value, ~value};
  MPI_Allreduce(MPI_IN_PLACE, bits.data(), 2, MPI_UINT32_T, MPI_BOR, native_);
  if ((bits[0] & bits[1]) != 0) {
    throw usage_error(message);
  }
}

std::uint64_t communicator::maximum(std::uint64_t value) const noexcept {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_MAX, native_);
  return value;
}

std::uint64_t communicator::sum(std::uint64_t value) const noexcept {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, native_);
  return value;
}

std::uint64_t communicator::sum_of_lower_ranks(std::uint64_t value) const noexcept {
  std::uint64_t with_own = 0;
  MPI_Scan(&value, &with_own, 1, MPI_UINT64_T, MPI_SUM, native_);
  return with_own - value;
}

void communicator::share(const std::exception_ptr& failure) const {
  const auto own = static_cast<int>(rank());
  const auto nobody = static_cast<int>(size());
  int failed = failure ? own : nobody;
  MPI_Allreduce(MPI_IN_PLACE, &failed, 1, MPI_INT, MPI_MIN, native_);
  if (failed == nobody) {
    return;
  }
  failure_report report = failed == own ? report_of(failure, own) : failure_report{};
  MPI_Bcast(&report, sizeof(report), MPI_BYTE, failed, native_);
  throw_reported(report);
}

}  // namespace copse::detail
