#include <copse/mpi/device.hpp>

#include <cstdlib>
#include <optional>
#include <string>

#include "mpi/communicator.hpp"
#include "mpi/placement.hpp"

namespace copse::mpi {

context open_device(MPI_Comm ranks, std::string_view selector) {
  const detail::communicator all(ranks);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(all.native(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int place = 0;
  MPI_Comm_rank(node, &place);
  MPI_Comm_free(&node);

  std::optional<context> opened;
  all.together([&] {
    const device_info model = select_device(selector);
    const char* variable = std::getenv("COPSE_DEVICE");
    const std::string_view asked = selector.empty() && variable != nullptr ? variable : selector;
    opened.emplace(asked == std::to_string(model.number)
                       ? model
                       : detail::device_in_turn(devices(), model, static_cast<std::size_t>(place)));
  });
  return opened.value();
}

}  // namespace copse::mpi
