// Uses each name that xpsim.h had in release 0.1.0. It exits with 0 if they still mean the same.
#include <cstdint>
#include <stdexcept>
#include <string>

#include "xpsim.h"

using xpsim::Command;
using xpsim::Memory;

static_assert(xpsim::kNanosecond == xpsim::Time{1000} && xpsim::kLineBytes == 64);
static_assert(xpsim::kMaxSources >= 4096 && Memory::kCxl != Memory::kDram);
static_assert(Command::kRead != Command::kWriteBack);

struct Last : xpsim::Client {
  void complete(const xpsim::Request& done) override { request = done; }
  void retry(std::uint32_t /*source*/) override {}
  xpsim::Request request;
};

bool machines_work() {
  xpsim::Machine machine;
  machine.set("pmem.power", "18W");
  machine.check();
  try {
    xpsim::Machine::load("absent", ".");
    return false;
  } catch (const xpsim::Error& error) {
    const std::runtime_error& base = error;
    return *base.what() != 0 && machine.get("pmem.power") == 18 &&
           machine.text("pmem.power") == "18W";
  }
}

bool requests_work() {
  Last client;
  xpsim::MemorySystem memory(xpsim::Machine::load("fast20"), client, 7);
  const xpsim::Request write{128, 5, 3, Command::kWrite, Memory::kPmem, 0, 0, false};
  if (!memory.send(write) || memory.in_flight() != 1) return false;
  memory.advance_to(xpsim::kNever);
  const xpsim::Request& done = client.request;
  const bool same = done.address == 128 && done.tag == 5 && done.source == 3 &&
                    done.command == Command::kWrite && done.memory == Memory::kPmem &&
                    done.home == 0 && done.socket == 0 && !done.durable_at_once;
  memory.reset_statistics();
  const xpsim::Statistic first = memory.statistics().at(0);
  const std::string described = first.name + first.unit + first.meaning;
  return same && !described.empty() && first.value == 0 && memory.now() > 0 &&
         memory.next_event() == xpsim::kNever && memory.capacity(Memory::kPmem) > 0 &&
         memory.idle_latency(write) > 0;
}

int main() { return machines_work() && requests_work() ? 0 : 1; }
