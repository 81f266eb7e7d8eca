// An xpsim memory as a Ramulator 2.1 memory system. Loading the library registers it as "Xpsim".
#include <memory>
#include <string>
#include <vector>

#include "common/bridge.h"
#include "ramulator/memory_system/i_memory_system.h"

namespace Ramulator {

class Xpsim final : public IMemorySystem, public Implementation {
  RAMULATOR_REGISTER_IMPLEMENTATION(IMemorySystem, Xpsim, "Xpsim")

 public:
  void init() override {
    xpsim::hosts::Settings settings;
    for (const auto& [key, node] : m_config.map()) {
      if (!node.is_scalar()) {
        throw xpsim::Error(key + ": expected a number, a flag or a string");
      }
      if (key == "clock_ratio") {
        m_clock_ratio = xpsim::hosts::parse_count(key, node.scalar(), 1, 1'000'000);
      } else if (key == "tick_ps") {
        m_tick_ps = xpsim::hosts::parse_count(key, node.scalar(), 1, 1'000'000);
      } else if (key != "impl" && key != "id") {
        settings.set(key, node.scalar());
      }
    }
    m_bridge = std::make_unique<xpsim::hosts::Bridge>(settings, xpsim::hosts::Clock(m_tick_ps, 1));

    const std::vector<xpsim::Statistic> statistics = m_bridge->statistics(0);
    m_values.resize(statistics.size());
    for (std::size_t i = 0; i < statistics.size(); ++i) {
      m_stats.add(statistics[i].name, m_values[i]);
    }
  }

  // Ramulator has one kind of write. Behind a processor's cache it is a write-back.
  void setup(IFrontEnd* frontend, IMemorySystem*) override {
    const bool cached = frontend->m_impl->get_name().find("O3") != std::string::npos;
    m_write = cached ? xpsim::Command::kWriteBack : xpsim::Command::kWrite;
  }

  bool send(Request& request) override {
    if (request.addr < 0) {
      throw xpsim::Error(
          "a request has a negative address, or none: xpsim needs a front end with flat "
          "addresses, such as LoadStoreTrace or SimpleO3, not DRAM coordinates");
    }
    if (request.type_id != Request::Type::Read && request.type_id != Request::Type::Write) {
      throw xpsim::Error("request type " + std::to_string(request.type_id) +
                         " is neither a read (0) nor a write (1)");
    }
    xpsim::hosts::Access access;
    access.address = request.addr;
    access.command = request.type_id == Request::Type::Read ? xpsim::Command::kRead : m_write;
    if (request.source_id >= 0) {
      access.sender = request.source_id;
    }
    // SimpleO3 queues refused write-backs without limit and offers each again in every cycle. A
    // real cache cannot fill a line until it has evicted one, so what follows them must wait too.
    if (m_eviction_refused) {
      return false;
    }
    const bool accepted = m_bridge->offer(m_now, access, reply_to(request));
    m_eviction_refused = !accepted && access.command == xpsim::Command::kWriteBack;
    return accepted;
  }

  void tick() override {
    m_eviction_refused = false;
    if (++m_now >= m_bridge->next_wake()) {
      m_bridge->run(m_now);
    }
  }

  // No `override`: at tag v2.1.0 only finalize() exists, and it is called for every reading.
  void update_stats() {
    const std::vector<xpsim::Statistic> statistics = m_bridge->statistics(m_now);
    for (std::size_t i = 0; i < statistics.size(); ++i) {
      m_values[i] = text_of(statistics[i].value);
    }
  }
  void finalize() override {
    update_stats();
    m_bridge->write_perfetto(m_now);
  }
  void reset_stats() { m_bridge->reset_statistics(m_now); }

  int get_clock_ratio() override { return m_clock_ratio; }
  float get_tCK() override { return static_cast<float>(m_tick_ps) / xpsim::kNanosecond; }
  int get_tx_bytes() override { return xpsim::kLineBytes; }

 private:
  xpsim::hosts::Bridge::Callback reply_to(const Request& request) {
    if (!request.callback) {
      return {};
    }
    return [this, reply = request, arrive = m_now]() mutable {
      reply.arrive = arrive;
      reply.depart = m_now;
      reply.callback(reply);
    };
  }

  /// Ramulator would print a double with six digits, which is too few for a count of bytes.
  static std::string text_of(double value) {
    const auto whole = static_cast<long long>(value);
    return static_cast<double>(whole) == value ? std::to_string(whole) : std::to_string(value);
  }

  int m_clock_ratio = 1;
  std::uint64_t m_tick_ps = 250;
  xpsim::hosts::Tick m_now = 0;
  xpsim::Command m_write = xpsim::Command::kWrite;
  bool m_eviction_refused = false;  ///< In this tick.
  std::unique_ptr<xpsim::hosts::Bridge> m_bridge;
  std::vector<std::string> m_values;  ///< m_stats refers to these.
};

}  // namespace Ramulator
