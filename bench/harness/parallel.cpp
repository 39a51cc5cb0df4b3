#include "harness/parallel.hpp"

#include <algorithm>
#include <exception>

namespace bench {

void parallel_pieces(std::size_t count, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& work) {
  std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic) if (count > piece)
  for (std::size_t first = 0; first < count; first += piece) {
    try {
      work(first, std::min(first + piece, count));
    } catch (...) {
#pragma omp critical
      failure = std::current_exception();
    }
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
}

std::size_t thread_count() {
  std::size_t count = 0;
#pragma omp parallel reduction(+ : count)
  ++count;
  return count;
}

}  // namespace bench
