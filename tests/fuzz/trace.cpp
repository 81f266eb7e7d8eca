// Any bytes are read as a trace or refused with an Error, and the answer is the same however they
// are cut into chunks. What is read is within its limits and survives the spool unchanged.
#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "drivers/trace/reader.h"
#include "drivers/trace/spool.h"

namespace {

using namespace xpsim;
using namespace xpsim::trace;

void require(bool condition) {
  if (!condition) std::abort();
}

auto meaning(const Record& record) {
  const bool addressed = has_address(record.op);
  return std::tuple(record.op, has_operand(record.op) ? record.address : 0,
                    addressed ? record.size : 0, record.delay, record.earliest, record.instructions,
                    record.chain, record.depends_on);
}

struct Reading {
  std::vector<decltype(meaning({}))> records;
  std::string error;

  void read(Source& source, Spool* spool) {
    std::vector<Record> batch;
    for (source.read(batch); !batch.empty(); source.read(batch)) {
      for (Record& record : batch) {
        require(!has_address(record.op) || (record.size >= 1 && record.size <= kMaxAccessBytes));
        require(std::min(record.delay, record.earliest) >= 0);
        require(std::max(record.delay, record.earliest) <= kMaxTime);
        require(record.instructions <= kMaxInstructions);
        records.push_back(meaning(record));
        record.thread = 0;
        if (spool != nullptr) spool->add(record);
      }
    }
  }
};

Reading read(std::string_view bytes, const std::string& format, std::size_t chunk, Spool* spool) {
  const auto fetch = [&](std::string& buffer) {
    buffer += bytes.substr(0, chunk);
    bytes.remove_prefix(std::min(chunk, bytes.size()));
  };
  Reading reading;
  try {
    Reader reader({"trace", fetch}, format);
    reading.read(reader, spool);
  } catch (const Error& error) {
    reading.error = error.what();
    const auto printable = [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); };
    require(std::all_of(reading.error.begin(), reading.error.end(), printable));
  }
  return reading;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  // The length chooses the format, or detection, so that real traces serve as seeds.
  const std::size_t choice = size % (formats().size() * 3 / 2);
  const std::string format(choice < formats().size() ? formats()[choice].name : "");

  Spool spool("fuzz.spool");
  const Reading whole = read(bytes, format, size, &spool);
  const Reading chunked = read(bytes, format, 1 + size % 61, nullptr);
  require(whole.error == chunked.error);
  require(!whole.error.empty() || whole.records == chunked.records);

  Reading spooled;
  const Spool::Readers readers(spool);
  for (const auto& [number, thread] : readers.sources) spooled.read(*thread, nullptr);
  require(spooled.records == whole.records);
  return 0;
}
