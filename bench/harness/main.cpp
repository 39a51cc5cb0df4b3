#include <algorithm>
#include <bit>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <fstream>
#include <regex>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <copse/error.hpp>

#include "harness/parallel.hpp"
#include "harness/plan.hpp"
#include "harness/runners.hpp"
#include "peers/thrust_peer.hpp"

namespace bench {
namespace {

runner& runner_of(const scenario& task) {
  switch (task.family) {
    case family::edit:
      return run_edit;
    case family::job:
      return run_job;
    case family::sort:
      return run_sort;
    case family::move:
      return run_move;
    case family::memory:
      return run_footprint;
    case family::column:
      return task.batch != 0 ? run_dictionary : run_algorithm;
    case family::join:
      return task.who == contender::interval_index ? run_intervals : run_join;
    default:
      break;
  }
  const bool builds = task.family == family::build;
  switch (task.who) {
    case contender::gather:
      return run_gather;
    case contender::thrust:
      return builds ? run_thrust_build : run_thrust;
    case contender::pointer_bst:
      return run_pointer_bst;
    case contender::std_lower_bound:
    case contender::batched_search:
    case contender::std_map:
    case contender::std_unordered_map:
    case contender::boost_unordered:
    case contender::absl_flat_hash_map:
      return builds ? run_cpu_build : run_cpu_search;
    default:
      return builds ? run_build : run_search;
  }
}

/// The one iteration that Google Benchmark sees is the median of the timed calls.
void record(benchmark::State& state, measurement result) {
  std::vector<double>& seconds = result.seconds;
  std::sort(seconds.begin(), seconds.end());
  const double median = median_of(seconds);
  while (state.KeepRunning()) {
    state.SetIterationTime(median);
  }
  const auto items = static_cast<double>(result.items);
  state.counters["items"] = items;
  state.counters["items_per_second"] = items / median;
  state.counters["calls"] = static_cast<double>(seconds.size());
  state.counters["fastest_ms"] = seconds.front() * 1e3;
  state.counters["slowest_ms"] = seconds.back() * 1e3;
  state.counters.insert(result.counters.begin(), result.counters.end());
  if (result.keys != 0) {
    state.counters["bytes_per_key"] =
        static_cast<double>(result.bytes) / static_cast<double>(result.keys);
  }
}

void register_benchmark(fixture& shared, const scenario& task, int& failures) {
  const auto run = [&shared, &failures, task](benchmark::State& state) {
    const auto give_up = [&](const char* verdict, const std::exception& cause) {
      fmt::print(stderr, "{} {}: {}\n", name_of(task), verdict, cause.what());
      state.SkipWithError(fmt::format("{}: {}", verdict, cause.what()).c_str());
    };
    try {
      record(state, runner_of(task)(shared, task));
    } catch (const copse::out_of_memory& cause) {
      give_up("skipped", cause);
    } catch (const std::exception& cause) {
      give_up("FAILED", cause);
      ++failures;
    }
  };
  benchmark::RegisterBenchmark(name_of(task).c_str(), run)
      ->Iterations(1)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

class line_reporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context&) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const auto rate = run.counters.find("items_per_second");
      if (rate != run.counters.end() && run.run_type == Run::RT_Iteration) {
        fmt::print("{} {:.3g} G/s {:.3f} ms", run.run_name.function_name, rate->second.value / 1e9,
                   run.GetAdjustedRealTime());
        for (const char* name :
             {"build_ms", "cpu_ms", "extra_bytes_per_key", "held_mib", "host_growth_mib"}) {
          if (const auto counter = run.counters.find(name); counter != run.counters.end()) {
            fmt::print(" {}={:.3f}", name, counter->second.value);
          }
        }
        fmt::print("\n");
      }
    }
    std::fflush(stdout);
  }
};

std::string cpu_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("model name")) {
      return line.substr(line.find(':') + 2);
    }
  }
  return "unknown";
}

void describe_run(const copse::device_info& device, const plan_options& options) {
  const std::vector<std::pair<std::string, std::string>> facts{
      {"device", device.name},
      {"device_kind", device.kind == copse::device_kind::cpu ? "cpu" : "gpu"},
      {"driver", device.version + ", " + device.driver},
      {"cpu", cpu_name()},
      {"threads", std::to_string(thread_count())},
      {"queries", std::to_string(options.queries)},
      {"boost_unordered", boost_unordered_name()},
      {"abseil", has_abseil ? "yes" : "skipped: not found by the build"},
      {"thrust", options.thrust ? "yes" : "skipped: not built for this device"},
      {"geoip", options.ip_keys != 0 ? fmt::format("{} ranges", options.ip_keys)
                                     : "skipped: run scripts/fetch-data, or give --geoip"}};
  for (const auto& [name, value] : facts) {
    benchmark::AddCustomContext(name, value);
    fmt::print(stderr, "{}: {}\n", name, value);
  }
}

std::size_t default_queries(const copse::device_info& device) {
  // Four kinds of query stay on the device, with the answers and the library's scratch memory.
  const std::size_t room = std::bit_floor(device.memory / 256);
  const bool on_cpu = device.kind == copse::device_kind::cpu;
  return std::min(room, on_cpu ? device.compute_units << 18 : std::size_t{1} << 27);
}

void keep_matching(std::vector<scenario>& plan, const std::vector<std::string>& filters) {
  const std::vector<std::regex> patterns(filters.begin(), filters.end());
  std::erase_if(plan, [&](const scenario& task) {
    const std::string name = name_of(task);
    return std::none_of(patterns.begin(), patterns.end(), [&](const std::regex& pattern) {
      return std::regex_search(name, pattern);
    });
  });
  if (plan.empty()) {
    throw std::runtime_error("no benchmark matches --filter; --list shows their names");
  }
}

int run_program(int argc, char** argv) {
  CLI::App app("Times Copse's containers and their peers, and checks their answers.");
  app.footer(
      "Google Benchmark's options apply too. --benchmark_out=FILE writes JSON for\n"
      "scripts/bench-report.");
  plan_options options;
  std::string selector;
  std::string ip_table = "data/geoip";
  std::vector<std::string> filters;
  bool list = false;
  app.add_option("--device", selector, "gpu, cpu, a number or part of a name");
  app.add_flag("--quick", options.quick, "Run a subset that takes under two minutes");
  app.add_option("--filter", filters, "Run the names that match any of these regular expressions");
  app.add_flag("--list", list, "Print the names and run nothing");
  app.add_option("--geoip", ip_table, "The IP table (default: data/geoip, if it is there)")
      ->check(CLI::ExistingFile);
  app.add_option("--max-log2-keys", options.max_log2_keys, "Cut larger sizes down to this")
      ->check(CLI::Range(10, 28));
  app.add_option("--queries", options.queries,
                 "Queries a batch (default: 2^27; on a CPU, 2^18 a core)")
      ->check(CLI::Range(1, 1 << 30));

  // Takes Google Benchmark's options out, and leaves --help to the parser that knows the rest.
  static const CLI::App& help = app;
  benchmark::Initialize(&argc, argv, [] { fmt::print("{}", help.help()); });
  CLI11_PARSE(app, argc, argv);

  const copse::context device(selector);
  std::vector<u32> ip_keys;
  if (std::filesystem::exists(ip_table)) {
    ip_keys = read_ip_keys(ip_table);
  }
  options.ip_keys = ip_keys.size();
  options.thrust = select_thrust_device(device.device().name);
  if (options.queries == 0) {
    options.queries = default_queries(device.device());
  }

  std::vector<scenario> plan = make_plan(device.device(), options);
  if (!filters.empty()) {
    keep_matching(plan, filters);
  }
  if (list) {
    for (const scenario& task : plan) {
      fmt::print("{}\n", name_of(task));
    }
    return 0;
  }

  describe_run(device.device(), options);
  fixture shared(device, options.queries, std::move(ip_keys));
  int failures = 0;
  for (const scenario& task : plan) {
    register_benchmark(shared, task, failures);
  }
  line_reporter reporter;
  const std::size_t count = benchmark::RunSpecifiedBenchmarks(&reporter);
  benchmark::Shutdown();
  if (failures != 0) {
    fmt::print(stderr, "{} of {} benchmarks FAILED\n", failures, count);
  }
  return failures == 0 && count != 0 ? 0 : 1;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::run_program(argc, argv);
  } catch (const std::exception& cause) {
    std::fprintf(stderr, "copse-bench: %s\n", cause.what());
    return 1;
  }
}
