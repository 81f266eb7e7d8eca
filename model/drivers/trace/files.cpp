#include "drivers/trace/files.h"

#include <algorithm>
#include <deque>
#include <utility>

#include "drivers/trace/spool.h"

namespace xpsim::trace {
namespace {

/// As in the hosts' adapters.
constexpr std::uint64_t kSourceBytes = std::uint64_t{1} << 30U;

/// More than any address of an x86 program.
constexpr std::uint64_t kAddressSpaceBytes = std::uint64_t{1} << 48U;

Error no_accesses(const Reader& reader) {
  std::string cause = "the trace is empty";
  if (reader.format().name == "lackey") cause += "; expected Lackey's output with --trace-mem=yes";
  if (reader.unnamed_packets() > 0) {
    cause = "every packet is a 'u', which may be a read or a write; expected gem5's binary trace";
  }
  return Error{reader.name() + ": " + cause};
}

/// ChampSim and USIMM give each file addresses of its own. The exception is the threads of one
/// program in USIMM, whose files are named MT0..., MT1... and so on.
bool starts_address_space(const Reader& reader) {
  const std::string_view format = reader.format().name;
  const std::string name = reader.name().substr(reader.name().rfind('/') + 1);
  return format.rfind("champsim", 0) == 0 ||
         (format == "usimm" && (name.rfind("MT", 0) != 0 || name[2] == '0'));
}

/// A file's threads keep their numbers, above those that earlier files used.
void spool_file(Reader& reader, Spool& spool, std::uint64_t& threads, Pins& pins) {
  const std::uint64_t first = threads;
  const std::uint64_t base = starts_address_space(reader) ? first * kAddressSpaceBytes : 0;
  std::vector<Record> batch;
  for (reader.read(batch); !batch.empty(); reader.read(batch)) {
    for (Record& record : batch) {
      const std::uint64_t thread = first + record.thread;
      if (thread > UINT32_MAX) throw Error(reader.name() + ": thread numbers exceed 32 bits");
      record.thread = static_cast<std::uint32_t>(thread);
      if (record.op == Operation::kWait) record.address += first;
      if (has_address(record.op)) record.address += base;
      threads = std::max(threads, thread + 1);
      spool.add(record);
    }
  }
  if (threads == first) throw no_accesses(reader);
  for (const auto& [thread, socket] : reader.pins()) pins[first + thread] = socket;
}

/// One of the files of a replay at the memory.
class MemoryFile final : public Source {
 public:
  MemoryFile(Reader& reader, std::uint32_t number, std::uint64_t base)
      : reader_(reader), number_(number), base_(base) {}

  void read(std::vector<Record>& batch) override {
    reader_.read(batch);
    if (batch.empty() && !accesses_) throw no_accesses(reader_);
    const auto is_access = [](const Record& record) { return record.op <= Operation::kNtStore; };
    accesses_ = accesses_ || std::any_of(batch.begin(), batch.end(), is_access);
    if (number_ == 0) return;
    for (Record& record : batch) {
      record.thread = number_;
      record.address += base_;
    }
  }

 private:
  Reader& reader_;
  std::uint32_t number_;
  std::uint64_t base_;
  bool accesses_ = false;
};

/// Opens the next file. All have the first one's format.
Reader& open(Files& files, Input& input, std::deque<Reader>& readers) {
  Reader& reader = readers.emplace_back(std::move(input), files.format, files.cycle_ns);
  files.format = reader.format().name;
  if (files.cycle_ns > 0 && reader.format().cycle_ns == 0) {
    throw Error(reader.name() + ": a cycle time was given, but " + files.format +
                " counts no cycles");
  }
  return reader;
}

Outcome on_cores(const Machine& machine, std::deque<Reader>& readers, Files& files,
                 Settings settings) {
  if (settings.source_bytes != 0) {
    throw Error(readers[0].name() + ": " + files.format +
                " runs on the cores, which are its sources");
  }
  Spool spool(files.spool_path);
  std::uint64_t threads = 0;
  for (std::size_t i = 0; i < files.inputs.size(); ++i) {
    if (i > 0) {
      readers.clear();  // One file is open at a time.
      open(files, files.inputs[i], readers);
    }
    Reader& reader = readers.back();
    spool_file(reader, spool, threads, settings.pins);
    auto& placements = settings.layout.placements;
    placements.insert(placements.end(), reader.placements().begin(), reader.placements().end());
  }
  settings.records = spool.records();
  return replay_on_cores(machine, Spool::Readers(spool).sources, settings);
}

Outcome at_memory(const Machine& machine, std::deque<Reader>& readers, Files& files,
                  Settings settings) {
  const Senders senders = readers[0].format().senders;
  if (senders != Senders::kFiles && files.inputs.size() > 1) {
    throw Error(readers[0].name() + ": " + files.format +
                " has all traffic in one file; expected one file");
  }
  if (senders == Senders::kRegions && settings.source_bytes == 0) {
    settings.source_bytes = kSourceBytes;
  }
  std::deque<MemoryFile> streams;
  std::vector<Source*> sources;
  std::uint64_t base = 0;
  for (std::uint32_t i = 0; i < files.inputs.size(); ++i) {
    if (i > 0 && starts_address_space(open(files, files.inputs[i], readers))) {
      base += kAddressSpaceBytes;
    }
    sources.push_back(&streams.emplace_back(readers.back(), i, base));
  }
  Outcome outcome = replay_at_memory(machine, sources, settings);
  if (senders != Senders::kFiles) outcome.threads.clear();
  return outcome;
}

}  // namespace

FileOutcome replay_files(const Machine& machine, Files files, const Settings& settings) {
  std::deque<Reader> readers;
  const bool cores = open(files, files.inputs.at(0), readers).format().senders == Senders::kCores;
  FileOutcome result;
  static_cast<Outcome&>(result) = (cores ? on_cores : at_memory)(machine, readers, files, settings);
  const Reader& reader = readers.back();
  result.format = &reader.format();
  result.cycle_ns = reader.cycle_ns();
  result.skipped_packets = reader.skipped_packets();
  result.unnamed_packets = reader.unnamed_packets();
  return result;
}

Totals count(Reader& reader) {
  Totals totals;
  std::vector<Record> batch;
  for (reader.read(batch); !batch.empty(); reader.read(batch)) totals.add(batch);
  return totals;
}

}  // namespace xpsim::trace
