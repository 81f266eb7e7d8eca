// Trace replay for xpsim/workloads/trace/. Other Python threads run while a trace does.
#include "bindings/trace.h"

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <deque>

#include "bindings/bindings.h"
#include "drivers/trace/columns.h"
#include "drivers/trace/files.h"

namespace py = pybind11;
using namespace pybind11::literals;

namespace xpsim {

trace::Settings to_settings(const py::dict& given) {
  trace::Settings settings;
  settings.layout.memory = static_cast<Memory>(given["memory"].cast<int>());
  settings.layout.socket = given["socket"].cast<std::uint8_t>();
  settings.layout.wrap = given["wrap"].cast<bool>();
  for (const py::handle item : given["placements"]) {
    const auto fields = item.cast<py::tuple>();
    settings.layout.placements.push_back(
        {fields[0].cast<std::uint64_t>(), fields[1].cast<std::uint64_t>(),
         static_cast<Memory>(fields[2].cast<int>()), fields[3].cast<std::uint8_t>()});
  }
  settings.seed = given["seed"].cast<std::uint64_t>();
  settings.delays = given["delays"].cast<bool>();
  settings.source_bytes = given["source_bytes"].cast<std::uint64_t>();
  if (!given["crash_at"].is_none()) settings.crash_at = given["crash_at"].cast<Time>();
  settings.journeys = to_stretch(given["journeys"]);
  settings.poll = [poll = given["poll"].ptr()](std::uint64_t done, std::uint64_t total) {
    const py::gil_scoped_acquire lock;
    py::handle{poll}(done, total);
  };
  return settings;
}

py::dict from_totals(const trace::Totals& totals) {
  return py::dict("reads"_a = totals.reads, "writes"_a = totals.writes,
                  "flushes"_a = totals.flushes, "fences"_a = totals.fences,
                  "read_bytes"_a = totals.read_bytes, "write_bytes"_a = totals.write_bytes);
}

py::dict from_outcome(const trace::Outcome& outcome) {
  py::list threads;
  for (const auto& thread : outcome.threads) {
    threads.append(py::make_tuple(thread.number, thread.displaced, thread.finished, thread.clocks));
  }
  py::list timeline;
  for (const auto& sample : outcome.timeline) {
    timeline.append(py::make_tuple(sample.time, sample.values));
  }
  py::list ranges;
  for (const auto& range : outcome.hot_ranges) {
    ranges.append(py::make_tuple(range.start, range.size, range.write_bytes, range.media_bytes));
  }
  py::list cached;
  py::list travelling;
  for (const auto& line : outcome.at_crash)
    (line.cached ? cached : travelling).append(line.address);
  return py::dict("totals"_a = from_totals(outcome.totals), "finished"_a = outcome.finished,
                  "counters"_a = to_dict(outcome.statistics), "threads"_a = threads,
                  "timeline"_a = timeline, "hot_ranges"_a = ranges, "cached"_a = cached,
                  "travelling"_a = travelling, "dirty_at_end"_a = outcome.dirty_at_end,
                  "moved_pages"_a = outcome.moved_pages, "small_pages"_a = outcome.small_pages,
                  "wrapped"_a = outcome.wrapped, "warm_up"_a = outcome.warm_up,
                  "lock_wait"_a = outcome.lock_wait, "broken_locks"_a = outcome.broken_locks,
                  "journeys"_a = from_journeys(outcome.journeys));
}

namespace {

// Python objects are captured as handles: the caller keeps them alive, and no lock is held here.

trace::Input to_input(const std::string& name, py::handle read) {
  return {name, [read](std::string& bytes) {
            const py::gil_scoped_acquire lock;
            const py::bytes chunk = read();
            bytes += std::string_view(chunk);
          }};
}

py::dict replay_files(const Machine& machine, const py::list& inputs, const std::string& format,
                      double cycle_ns, const std::string& spool_path, const py::dict& given) {
  trace::Files files{{}, format, cycle_ns, spool_path};
  for (const py::handle item : inputs) {
    const auto input = item.cast<py::tuple>();
    files.inputs.push_back(to_input(input[0].cast<std::string>(), input[1].ptr()));
  }
  const trace::Settings settings = to_settings(given);
  const auto outcome = unlocked([&] { return trace::replay_files(machine, files, settings); });
  py::dict result = from_outcome(outcome);
  result["format"] = outcome.format->name;
  result["cycle_ns"] = outcome.cycle_ns;
  result["skipped_packets"] = outcome.skipped_packets;
  result["unnamed_packets"] = outcome.unnamed_packets;
  result["at_memory"] = outcome.format->senders != trace::Senders::kCores;
  return result;
}

/// Points into a one-dimensional numpy array.
trace::Column to_column(py::handle array) {
  const auto start = array.attr("ctypes").attr("data").cast<std::uintptr_t>();
  return {reinterpret_cast<const char*>(start),  // NOLINT(performance-no-int-to-ptr)
          array.attr("strides").cast<py::tuple>()[0].cast<std::ptrdiff_t>(),
          array.attr("dtype").attr("kind").cast<char>(),
          array.attr("itemsize").cast<std::size_t>()};
}

py::dict replay_arrays(const Machine& machine, const py::list& threads, const py::dict& given) {
  trace::Settings settings = to_settings(given);
  std::deque<trace::Columns> columns;
  std::map<std::uint32_t, trace::Source*> sources;
  for (const py::handle arrays : threads) {
    trace::Columns& thread = columns.emplace_back();
    thread.name = "thread " + std::to_string(sources.size());
    thread.length = py::len(arrays["address"]);
    thread.address = to_column(arrays["address"]);
    thread.op = to_column(arrays["op"]);
    thread.size = to_column(arrays["size"]);
    thread.delay_ns = to_column(arrays["delay_ns"]);
    thread.instructions = to_column(arrays["instructions"]);
    thread.depends_on = to_column(arrays["depends_on"]);
    if (!arrays["socket"].is_none()) settings.pins[sources.size()] = arrays["socket"].cast<int>();
    sources.emplace(sources.size(), &thread);
  }
  return from_outcome(unlocked([&] { return trace::replay_on_cores(machine, sources, settings); }));
}

py::dict count_trace(const std::string& name, py::handle read, const std::string& format) {
  return from_totals(unlocked([&] {
    trace::Reader reader(to_input(name, read), format);
    return trace::count(reader);
  }));
}

py::dict trace_formats() {
  py::dict shapes;
  for (const trace::Format& format : trace::formats()) shapes[py::str(format.name)] = format.shape;
  return shapes;
}

}  // namespace

void bind_trace(py::module_& module) {
  module.def("replay_files", replay_files);
  module.def("replay_arrays", replay_arrays);
  module.def("count_trace", count_trace);
  module.def("trace_formats", trace_formats);
}

}  // namespace xpsim
