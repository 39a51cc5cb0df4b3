#include "parallel.hpp"

#include <algorithm>

namespace bench {

void parallel_pieces(std::size_t count, std::size_t piece,
                     const std::function<void(std::size_t, std::size_t)>& work) {
#pragma omp parallel for schedule(dynamic) if (count > piece)
  for (std::size_t first = 0; first < count; first += piece) {
    work(first, std::min(first + piece, count));
  }
}

std::size_t thread_count() {
  std::size_t count = 0;
#pragma omp parallel reduction(+ : count)
  ++count;
  return count;
}

}  // namespace bench
