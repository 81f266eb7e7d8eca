// Reads the dataclasses of xpsim/engine/workload.py, and runs them.
#include "drivers/sampled/workload.h"

#include <pybind11/stl.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <utility>

#include "bindings/bindings.h"
#include "drivers/libpmem.h"
#include "drivers/sampled/sampler.h"
#include "system/topology.h"

namespace py = pybind11;

namespace xpsim {
namespace {

using namespace pybind11::literals;

[[noreturn]] void reject(py::handle owner, const char* field, const std::string& expected) {
  throw Error(
      py::str("{}.{} is {!r}; expected {}")
          .format(py::type::of(owner).attr("__name__"), field, owner.attr(field), expected));
}

template <typename Number>
void read(py::handle owner, const char* field, Number& into) {
  try {
    into = owner.attr(field).cast<Number>();
  } catch (const py::cast_error&) {
    reject(owner, field,
           std::is_unsigned_v<Number> ? "a whole number, not negative and not huge" : "a number");
  }
}

template <typename Value>
void read(py::handle owner, const char* field, Value& into,
          std::initializer_list<std::pair<const char*, Value>> choices) {
  const std::string given = py::str(owner.attr(field));
  std::string names;
  for (const auto& [name, value] : choices) {
    into = value;
    if (given == name) return;
    names += std::string(" ") + name;
  }
  reject(owner, field, "one of:" + names);
}

/// From nanoseconds. What is too large becomes a time that check() refuses.
Time read_time(py::handle owner, const char* field) {
  double ns = 0;
  read(owner, field, ns);
  return std::abs(ns) < 1e15 ? std::llround(ns * kNanosecond) : -1;
}

Range to_range(py::handle from) {
  Range range;
  read(from, "size", range.size);
  read(from, "order", range.order,
       {{"sequential", Order::kSequential},
        {"descending", Order::kDescending},
        {"random", Order::kRandom},
        {"zipf", Order::kZipf},
        {"shuffled", Order::kShuffled}});
  read(from, "memory", range.memory,
       {{"pmem", Memory::kPmem},
        {"dram", Memory::kDram},
        {"cxl", Memory::kCxl},
        {"tiered", Memory::kTiered}});
  read(from, "socket", range.socket);
  read(from, "base", range.base);
  read(from, "spacing", range.spacing);
  read(from, "partitions", range.partitions);
  read(from, "stride", range.stride);
  read(from, "page_step", range.page_step);
  read(from, "window", range.window);
  read(from, "zipf_alpha", range.zipf_alpha);
  if (!from.attr("last_reader").is_none()) read(from, "last_reader", range.last_reader.emplace());
  if (!from.attr("zipf_shift").is_none()) read(from, "zipf_shift", range.zipf_shift.emplace());
  return range;
}

Step to_step(py::handle from) {
  Step step;
  read(from, "op", step.op,
       {{"load", Op::kLoad},
        {"store", Op::kStore},
        {"ntstore", Op::kNtStore},
        {"clwb", Op::kClwb},
        {"clflushopt", Op::kClflushopt},
        {"clflush", Op::kClflush}});
  read(from, "size", step.size);
  if (!from.attr("range").is_none()) step.range = to_range(from.attr("range"));
  read(from, "offset", step.offset);
  read(from, "dependent", step.dependent);
  read(from, "flush", step.flush,
       {{"none", std::nullopt},
        {"clwb", Op::kClwb},
        {"clflushopt", Op::kClflushopt},
        {"clflush", Op::kClflush}});
  read(from, "flush_every", step.flush_every);
  read(from, "fence", step.fence,
       {{"none", std::nullopt}, {"sfence", Op::kSfence}, {"mfence", Op::kMfence}});
  read(from, "fence_every", step.fence_every);
  read(from, "wrap", step.wrap);
  read(from, "wrap_instructions", step.wrap_instructions);
  read(from, "instructions", step.instructions);
  read(from, "line_instructions", step.line_instructions);
  read(from, "jitter", step.jitter);
  read(from, "spills", step.spills);
  read(from, "line_spills", step.line_spills);
  step.delay = read_time(from, "delay_ns");
  return step;
}

Workload to_workload(py::handle from) {
  Workload workload;
  for (const py::handle threads : from.attr("groups")) {
    Group& group = workload.emplace_back();
    read(threads, "count", group.count);
    read(threads, "socket", group.socket);
    read(threads, "timed_every", group.timed_every);
    read(threads, "pinned", group.pinned, {{"True", true}, {"False", false}});
    read(threads, "in_turn", group.in_turn, {{"True", true}, {"False", false}});
    read(threads, "duty", group.duty);
    for (const py::handle given : threads.attr("operations")) {
      Operation& operation = group.operations.emplace_back();
      read(given, "weight", operation.weight);
      operation.period = read_time(given, "period_ns");
      for (const py::handle step : given.attr("steps")) operation.steps.push_back(to_step(step));
    }
  }
  return workload;
}

py::object describe(const Histogram& latency) {
  if (latency.count() == 0) return py::none();
  py::dict percentiles;
  for (const double percent : {0.0,  1.0,  5.0,  10.0, 20.0, 25.0, 30.0, 40.0,  50.0,  60.0, 70.0,
                               75.0, 80.0, 90.0, 95.0, 99.0, 99.5, 99.9, 99.95, 99.99, 100.0}) {
    percentiles[py::float_(percent)] = latency.percentile(percent);
  }
  return py::dict("count"_a = latency.count(), "mean"_a = latency.mean(),
                  "std_dev"_a = latency.std_dev(), "percentiles"_a = percentiles);
}

py::dict simulate(const Machine& machine, py::handle given, std::uint64_t seed, double precision,
                  const py::function& poll, bool rough, py::handle journeys, py::handle cores) {
  const std::optional<Interval> stretch = to_stretch(journeys);
  const Workload workload = to_workload(given);
  const auto check_signals = [&poll] {
    const py::gil_scoped_acquire acquire;
    poll();
  };
  const auto free_cores = [cores] {
    const py::gil_scoped_acquire acquire;
    return cores.is_none() ? 1 : cores().cast<int>();
  };
  Sample run;
  {
    const py::gil_scoped_release release;
    run = sample(workload, machine, {seed, precision, check_signals, stretch, rough, free_cores});
  }
  py::list groups;
  for (const GroupSample& group : run.groups) {
    py::list latencies;
    for (const Histogram& latency : group.latencies) latencies.append(describe(latency));
    groups.append(py::dict("thread_bytes_per_second"_a = group.thread_bytes_per_second,
                           "operations_per_second"_a = group.operations_per_second,
                           "latencies"_a = latencies));
  }
  return py::dict("groups"_a = groups, "counters"_a = to_dict(run.statistics),
                  "simulated_ns"_a = static_cast<double>(run.duration) / kNanosecond,
                  "simulated_accesses"_a = run.lines, "warm_up_accesses"_a = run.warm_up_lines,
                  "relative_error"_a = run.relative_error,
                  "caveats"_a = py::tuple(py::cast(run.caveats)),
                  "journeys"_a = from_journeys(run.journeys));
}

/// The bytes that a workload can use of each memory of one socket.
py::dict capacities(const Machine& machine) {
  Context context({});
  Topology topology(context, machine, Seed(0));
  py::dict sizes;
  for (const Memory memory : kMemories) {
    const Tier* tier = topology.entrance(memory, 0, 0);
    sizes[key_of(memory)] = tier != nullptr ? tier->capacity() : 0;
  }
  return sizes;
}

/// The fields of a Step for one call of libpmem's copy, under this process's environment.
py::dict libpmem_copy(std::size_t size, unsigned flags, bool eadr) {
  const libpmem::Library library;
  const libpmem::Copy copy = library.copy(size, flags, library.flushes(eadr));
  const bool flushed = copy.flush != nullptr && !copy.non_temporal;
  return py::dict("op"_a = copy.non_temporal ? "ntstore" : "store",
                  "flush"_a = flushed ? copy.flush : "none",
                  "flush_every"_a = flushed ? copy.flush_every : 0,
                  "fence"_a = copy.fence || copy.fence_every > 0 ? "sfence" : "none",
                  "fence_every"_a = copy.fence_every);
}

}  // namespace

void bind_workload(py::module_& module) {
  module.def("capacities", &capacities);
  module.def("libpmem_copy", &libpmem_copy);
  module.attr("LIBPMEM_FLAGS") =
      py::dict("nodrain"_a = +libpmem::kNoDrain, "nontemporal"_a = +libpmem::kNonTemporal,
               "temporal"_a = +libpmem::kTemporal);
  module.def("simulate", &simulate, "machine"_a, "workload"_a, "seed"_a, "precision"_a, "poll"_a,
             "rough"_a = false, "journeys"_a = py::none(), "cores"_a = py::none());
  module.def("check", [](const Machine& machine, py::handle workload) {
    check(to_workload(workload), machine);
  });
  module.def("assemble", [](const Machine& machine) {
    Context context({});
    const Topology topology(context, machine, Seed(0));
  });
}

}  // namespace xpsim
