#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include <copse/array.hpp>
#include <copse/context.hpp>
#include <copse/kernel.hpp>

#include "harness/sampling.hpp"
#include "harness/scenario.hpp"
#include "harness/timing.hpp"
#include "harness/workload.hpp"

namespace bench {

/// What consecutive benchmarks share: the device, one workload, one container and the answers.
class fixture {
 public:
  fixture(const copse::context& device, std::size_t query_count, std::vector<u32> ip_keys)
      : device_(device), query_count_(query_count), ip_keys_(std::move(ip_keys)) {}

  [[nodiscard]] const copse::context& device() const { return device_; }
  [[nodiscard]] std::size_t batch_of(const scenario& task) const {
    return task.batch == 0 ? query_count_ : task.batch;
  }
  /// A kernel of peers.cl.
  [[nodiscard]] copse::kernel peer_kernel(const std::string& name) const;

  template <class K>
  workload<K>& data(const scenario& task) {
    if (!std::holds_alternative<workload<K>>(data_)) {
      data_.emplace<workload<K>>(device_, query_count_);
    }
    auto& current = std::get<workload<K>>(data_);
    current.select(task, ip_keys_);
    return current;
  }

  /// The container that `task` searches: the last benchmark's if it is the same, or else `make()`.
  template <class Make>
  const auto& container(const scenario& task, const Make& make) {
    using type = decltype(make());
    if (!holds_container_of(task)) {
      container_.reset();
      container_ = std::make_shared<type>(make());
      container_task_ = task;
    }
    return *static_cast<const type*>(container_.get());
  }

  /// Room for an answer to every query, wiped so that no earlier answer can pass a check.
  std::span<u32> host_answers(std::size_t count);

  /// Times `enqueue(queries, answers)` on arrays, with the wait for the device, and then calls
  /// `check` with the `sample_of` the answers.
  template <class K>
  measurement time_on_device(const scenario& task, const auto& enqueue, const auto& check) {
    // A user's kernel may move its arrays into SVM, which later benchmarks must not inherit.
    const copse::array<K> queries = data<K>(task).device_queries(task).clone();
    copse::array<u32> answers(device_, queries.size());
    measurement result{time_calls([&] { enqueue(queries, answers).wait(); }), queries.size()};
    check(sample_of(answers));
    return result;
  }

  template <class K>
  measurement time_on_device(const scenario& task, const auto& enqueue) {
    workload<K>& work = data<K>(task);
    return time_on_device<K>(task, enqueue, [&](const std::vector<u32>& sample) {
      work.check(task, work.queries(task), sample);
    });
  }

  /// Times and checks `search(queries, answers)` on `batch` queries in host memory. Each call gets
  /// the next part of the queries, so that a small batch does not find its keys in a cache.
  template <class K>
  measurement time_on_host(const scenario& task, std::size_t batch, const auto& search) {
    workload<K>& work = data<K>(task);
    const std::span<const K> all = work.queries(task);
    const std::span<u32> answers = host_answers(batch);
    std::span<const K> queries;
    const auto advance = [&] {
      queries = all.subspan(host_calls_++ % (all.size() / batch) * batch, batch);
    };
    measurement result{time_calls([&] { search(queries, answers); }, advance), batch};
    work.check(task, queries, sample_of(answers));
    return result;
  }

  /// Times and checks `search(queries)`, from one vector to a new one. Freeing that is not timed.
  template <class K>
  measurement time_returned(const scenario& task, const auto& search) {
    workload<K>& work = data<K>(task);
    const std::vector<K>& queries = work.queries(task);
    std::vector<u32> answers;
    const auto release = [&] { answers = std::vector<u32>(); };
    measurement result{time_calls([&] { answers = search(queries); }, release), queries.size()};
    work.check(task, queries, sample_of(answers));
    return result;
  }

  /// Times the first run in each of a few new contexts. `timed_run(device)` gives the time of the
  /// part that counts. A run in the shared context comes before, to fill the disk cache.
  [[nodiscard]] std::vector<double> time_first_runs(
      const std::function<double(const copse::context&)>& timed_run) const;

 private:
  [[nodiscard]] bool holds_container_of(const scenario& task) const;

  copse::context device_;
  std::size_t query_count_;
  std::vector<u32> ip_keys_;
  std::variant<std::monostate, workload<u32>, workload<u64>, workload<u128>> data_;
  std::shared_ptr<void> container_;
  scenario container_task_;
  std::vector<u32> host_answers_;
  std::size_t host_calls_ = 0;
};

}  // namespace bench
