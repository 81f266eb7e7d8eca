#include "rig.h"

#include <stdexcept>

namespace xpsim::test {

Machine round_machine(const Changes& changes) {
  // The media earns a read in 32 ns and a write in 128 ns: 8 GB/s and 2 GB/s.
  static const Changes round = {
      {"cpu.cores", "4"},
      {"cpu.threads_per_core", "2"},
      {"cpu.base_clock", "4"},
      {"cpu.turbo_clock", "4"},
      {"cpu.instruction_rate", "10"},
      {"cpu.window", "200"},
      {"cpu.load_buffer", "64"},
      {"cpu.store_buffer", "64"},
      {"cpu.fill_buffers", "10"},
      {"cpu.writes_hold_buffers", "true"},
      {"cpu.store_priority", "0"},
      {"cpu.fences", "64"},
      {"cpu.clock_stores", "12"},
      {"cpu.flush_reads", "true"},
      {"cpu.store_lookahead", "10"},
      {"cpu.fence_stops_lookahead", "false"},
      {"cpu.clwb_keeps_line", "false"},
      {"cpu.stream_issue", "3"},
      {"cpu.flush_issue", "10"},
      {"cpu.prefetcher", "false"},
      {"cache.size", "256K"},
      {"cache.latency", "20"},
      {"cache.l2_size", "8K"},
      {"cache.l2_latency", "5"},
      {"cache.l1_size", "4K"},
      {"cache.l1_latency", "1"},
      {"cache.eviction", "0"},
      {"tlb.entries", "2048"},
      {"tlb.page_size", "2M"},
      {"tlb.walk", "0"},
      {"mesh.wait", "0"},
      {"source.read_credits", "48"},
      {"source.write_credits", "12"},
      {"source.write_back_credits", "24"},
      {"controller.read_latency", "70"},
      {"controller.write_latency", "150"},
      {"controller.write_back_latency", "100"},
      {"controller.shared", "true"},
      {"controller.pool", "128"},
      {"controller.read_pool", "128"},
      {"controller.rpq", "48"},
      {"controller.wpq", "8"},
      {"controller.write_disorder", "0"},
      {"bus.channels", "6"},
      {"bus.controllers", "2"},
      {"bus.mode_switch", "0"},
      {"bus.mts", "1000"},
      {"bus.ddrt_read", "8"},
      {"bus.ddrt_write", "8"},
      {"pmem.dimms", "1"},
      {"pmem.dimm_capacity", "4G"},
      {"pmem.interleave", "4K"},
      {"pmem.power", "15"},
      {"dimm.xpline", "256"},
      {"dimm.latency", "50"},
      {"dimm.forward_latency", "0"},
      {"dimm.read_interval", "8"},
      {"dimm.replay_interval", "16"},
      {"dimm.read_buffer", "64"},
      {"dimm.write_buffer", "64"},
      {"dimm.write_queue", "32"},
      {"dimm.write_grace", "600"},
      {"ait.reach", "16M"},
      {"ait.miss_latency", "0"},
      {"ait.refresh", "0"},
      {"media.banks", "256"},
      {"media.read_latency", "172"},
      {"media.read_busy", "50"},
      {"media.write_busy", "200"},
      {"media.write_slots", "16"},
      {"media.read_rate", "1000"},
      {"media.write_rate", "1000"},
      {"media.idle_power", "7"},
      {"media.read_energy", "1"},
      {"media.write_energy", "4"},
      {"media.power_window", "400"},
      {"media.scheduler", "in-order"},
      {"media.settling", "0"},
      {"media.turnaround", "0"},
      {"upi.write_buffers", "64"},
      {"upi.retry", "128"},
      {"wear.threshold", "1000000"},
      {"dram.capacity", "4G"},
      {"dram.banks", "32"},
      {"dram.row", "8K"},
      {"dram.latency", "10"},
      {"dram.row_miss", "20"},
      {"dram.row_cycle", "40"},
      {"dram.read_transfers", "8"},
      {"dram.write_transfers", "16"},
      {"dram.alias_hold", "0"},
      {"dram.refresh", "0"},
  };
  Machine machine;
  for (const auto& [key, value] : round) machine.set(key, value);
  for (const auto& [key, value] : changes) machine.set(key, value);
  return machine;
}

Changes with(Changes changes, const Changes& more) {
  for (const auto& [key, value] : more) changes[key] = value;
  return changes;
}

double statistic(const std::vector<Statistic>& statistics, const std::string& name) {
  for (const Statistic& entry : statistics) {
    if (entry.name == name) return entry.value;
  }
  throw std::out_of_range("no statistic " + name);
}

void Rig::offer(const Request& request) {
  std::deque<Request>& queue = waiting_[request.source];
  queue.push_back(request);
  if (queue.size() == 1) send_waiting(request.source);
}

void Rig::offer(Command command, std::uint64_t address, std::uint64_t size, std::uint32_t source,
                Memory where) {
  for (std::uint64_t offset = 0; offset < size; offset += kLineBytes) {
    offer({address + offset, 0, source, command, where});
  }
}

void Rig::retry(std::uint32_t source) {
  retries.push_back(source);
  send_waiting(source);
}

void Rig::send_waiting(std::uint32_t source) {
  std::deque<Request>& queue = waiting_[source];
  while (!queue.empty() && memory.send(queue.front())) queue.pop_front();
}

double Rig::run() {
  const Time start = memory.now();
  while (memory.next_event() != kNever) memory.advance_to(memory.next_event());
  return done.empty() ? 0 : nanoseconds(done.back().time - start);
}

Times Rig::times(std::uint32_t source) const {
  Times found;
  for (const Completion& completion : done) {
    if (completion.request.source == source) found.push_back(nanoseconds(completion.time));
  }
  return found;
}

double Rig::time(Command command, std::uint64_t address, Memory where) {
  offer(command, address, kLineBytes, 0, where);
  return run();
}

}  // namespace xpsim::test
