#pragma once

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include <mpi.h>

#include "mpi/communicator.hpp"

namespace copse::detail {

/// Takes one piece of items from every rank to their destinations, and a reply to each item back.
/// The caller bounds the pieces, so that all counts fit MPI's `int`.
template <class Item>
class exchange {
 public:
  /// Local. Groups `item(i)` for each `i` below `count` by destination, keeping their order.
  template <class ItemAt, class Destination>
  void pack(std::size_t ranks, std::size_t count, ItemAt item, Destination destination) {
    sent_.reset(ranks);
    received_.reset(ranks);
    slots_.resize(count);
    outbox_.resize(count);
    for (std::size_t i = 0; i < count; ++i) {
      slots_[i] = static_cast<std::uint32_t>(destination(item(i)));
      ++sent_.counts[slots_[i]];
    }
    sent_.lay_out();
    std::vector<int> next = sent_.starts;
    for (std::size_t i = 0; i < count; ++i) {
      slots_[i] = static_cast<std::uint32_t>(next[slots_[i]]++);
      outbox_[slots_[i]] = item(i);
    }
  }

  /// Collective. Fills `inbox()`, in order of the senders' ranks.
  void deliver(const communicator& ranks) {
    MPI_Alltoall(sent_.counts.data(), 1, MPI_INT, received_.counts.data(), 1, MPI_INT,
                 ranks.native());
    ranks.together([&] { inbox_.resize(received_.lay_out()); });
    all_to_all(ranks, outbox_.data(), sent_, inbox_.data(), received_);
  }

  [[nodiscard]] const std::vector<Item>& inbox() const { return inbox_; }
  [[nodiscard]] std::size_t count_from(std::size_t rank) const {
    return static_cast<std::size_t>(received_.counts[rank]);
  }

  /// Collective. Sends one reply for each item of the inbox; `packed` gets one for each item sent.
  template <class Reply>
  void reply(const communicator& ranks, const Reply* replies, Reply* packed) const noexcept {
    all_to_all(ranks, replies, received_, packed, sent_);
  }

  /// Local. Puts replies back in the order of the items.
  template <class Reply>
  void unpack(const Reply* packed, Reply* out) const noexcept {
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      out[i] = packed[slots_[i]];
    }
  }

 private:
  /// Which part of a buffer is each rank's.
  struct layout {
    std::vector<int> counts;
    std::vector<int> starts;

    void reset(std::size_t ranks) {
      counts.assign(ranks, 0);
      starts.resize(ranks);
    }
    /// Gives the total.
    std::size_t lay_out() {
      std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
      return static_cast<std::size_t>(starts.back()) + static_cast<std::size_t>(counts.back());
    }
  };

  template <class T>
  static void all_to_all(const communicator& ranks, const T* from, const layout& outgoing, T* to,
                         const layout& incoming) noexcept {
    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(sizeof(T), MPI_BYTE, &type);
    MPI_Type_commit(&type);
    MPI_Alltoallv(from, outgoing.counts.data(), outgoing.starts.data(), type, to,
                  incoming.counts.data(), incoming.starts.data(), type, ranks.native());
    MPI_Type_free(&type);
  }

  layout sent_;
  layout received_;
  std::vector<std::uint32_t> slots_;  ///< Where each item lies in the outbox.
  std::vector<Item> outbox_;
  std::vector<Item> inbox_;
};

}  // namespace copse::detail
