#pragma once

#include <string_view>

#include <mpi.h>

#include <copse/context.hpp>

namespace copse::mpi {

/// Opens a device for each rank. The ranks of a node take turns over its devices of the model that
/// `select_device(selector)` picks; a selector that is a number means that one device. Collective:
/// if a rank has no such device, all throw `no_device`.
[[nodiscard]] context open_device(MPI_Comm ranks, std::string_view selector = {});

}  // namespace copse::mpi
