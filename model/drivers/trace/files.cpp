#include "drivers/trace/files.h"

#include <utility>

#include "drivers/trace/spool.h"

namespace xpsim::trace {
namespace {

/// As in the hosts' adapters.
constexpr std::uint64_t kSourceBytes = std::uint64_t{1} << 30U;

/// A file's threads keep their numbers, above those that earlier files used.
void spool_file(Reader& reader, Spool& spool, std::uint64_t& threads) {
  const std::uint64_t first = threads;
  std::vector<Record> batch;
  for (reader.read(batch); !batch.empty(); reader.read(batch)) {
    for (Record& record : batch) {
      const std::uint64_t thread = first + record.thread;
      if (thread > UINT32_MAX) throw Error(reader.name() + ": thread numbers exceed 32 bits");
      record.thread = static_cast<std::uint32_t>(thread);
      threads = std::max(threads, thread + 1);
      spool.add(record);
    }
  }
  if (threads == first) throw Error(reader.name() + ": the trace is empty");
}

}  // namespace

FileOutcome replay_files(const Machine& machine, Files files, Settings settings) {
  FileOutcome result;
  Outcome& outcome = result;
  Spool spool(files.spool_path);
  std::uint64_t threads = 0;
  for (Input& input : files.inputs) {
    Reader reader(std::move(input), files.format, files.cycle_ns);
    const std::string format(reader.format().name);
    if (files.cycle_ns > 0 && reader.format().cycle_ns == 0) {
      throw Error(reader.name() + ": a cycle time was given, but " + format + " counts no cycles");
    }
    if (reader.format().on_cores) {
      if (settings.source_bytes != 0) {
        throw Error(reader.name() + ": " + format + " runs on the cores, which are its sources");
      }
      spool_file(reader, spool, threads);
      auto& placements = settings.layout.placements;
      placements.insert(placements.end(), reader.placements().begin(), reader.placements().end());
    } else if (files.inputs.size() > 1) {
      throw Error(reader.name() + ": " + format +
                  " has all traffic in one file; expected one file");
    } else {
      if (settings.source_bytes == 0 && !reader.format().names_senders) {
        settings.source_bytes = kSourceBytes;
      }
      outcome = replay_at_memory(machine, reader, settings);
      const Totals& totals = outcome.totals;
      if (totals.reads + totals.writes == 0) throw Error(reader.name() + ": the trace is empty");
    }
    files.format = format;
    result.format = &reader.format();
    result.cycle_ns = reader.cycle_ns();
    result.skipped_packets = reader.skipped_packets();
  }
  settings.records = spool.records();
  if (threads != 0) outcome = replay_on_cores(machine, spool.threads(), settings);
  return result;
}

Totals count(Reader& reader) {
  Totals totals;
  std::vector<Record> batch;
  for (reader.read(batch); !batch.empty(); reader.read(batch)) totals.add(batch);
  return totals;
}

}  // namespace xpsim::trace
