// An xpsim memory as a backend of memHierarchy.MemController: "xpsim.memory".
// clang-format off
#include <sst/core/sst_config.h>  // SST needs this before its other headers.
// clang-format on

#include <sst/core/link.h>
#include <sst/elements/memHierarchy/membackend/memBackend.h>

#include <algorithm>
#include <deque>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "common/bridge.h"
#include "machine/values.h"

namespace xpsim::hosts {
namespace {

/// SST wants a statistic declared before there is a machine. One that only some machines have is
/// reported under this name, with its own as the sub-identifier.
constexpr const char* kExtra = "extra";

template <typename Info>
bool declares(const std::vector<Info>& list, const std::string& name) {
  return std::any_of(list.begin(), list.end(), [&](const Info& info) { return name == info.name; });
}

}  // namespace

class SstBackend : public SST::MemHierarchy::FlagMemBackend {
 public:
  SST_ELI_REGISTER_SUBCOMPONENT(SstBackend, "xpsim", "memory", SST_ELI_ELEMENT_VERSION(1, 0, 0),
                                "Optane, DRAM or CXL memory, timed by xpsim",
                                SST::MemHierarchy::FlagMemBackend)

  // What the SST_ELI_DOCUMENT macros would define, from xpsim's own declarations.
  static const std::vector<SST::ElementInfoParam>& ELI_getParams() {
    static std::deque<std::string> defaults;
    static const std::vector<SST::ElementInfoParam> params = [] {
      std::vector<SST::ElementInfoParam> all{MEMBACKEND_ELI_PARAMS};
      all.push_back({"machine",
                     "A shipped machine's name, or a machine file's path. A parameter with a dot, "
                     "such as pmem.dimms, overrides the machine's",
                     kDefaultMachine});
      all.push_back({"plugin", "Compiled policies, joined by colons", ""});
      all.push_back({"perfetto", "A file for the requests' journeys, which Perfetto opens", ""});
      for (const Declaration& setting : setting_declarations()) {
        defaults.push_back(format_value(setting, setting.default_value));
        all.push_back({setting.key.c_str(), setting.meaning.c_str(), defaults.back().c_str()});
      }
      return all;
    }();
    return params;
  }

  static const std::vector<SST::ElementInfoStatistic>& ELI_getStatistics() {
    static const std::vector<Statistic> common = Bridge::common_statistics();
    static const std::vector<SST::ElementInfoStatistic> statistics = [] {
      std::vector<SST::ElementInfoStatistic> all;
      for (const Statistic& each : common) {
        all.push_back({each.name.c_str(), each.meaning.c_str(), each.unit.c_str(), 1});
      }
      all.push_back({kExtra, "Counters of parts that only some machines have", "various", 1});
      return all;
    }();
    return statistics;
  }

  SstBackend(SST::ComponentId_t id, SST::Params& params) : FlagMemBackend(id, params) {
    try {
      const SST::UnitAlgebra ticks_per_second = SST::UnitAlgebra("1s") / getCoreTimeBase();
      bridge_ = std::make_unique<Bridge>(settings_of(params),
                                         Clock::of_frequency(ticks_per_second.getRoundedValue()));
      bridge_->require_size(getMemSize());
      if (getRequestWidth() != kLineBytes) {
        throw Error("request_width must be 64, the size of a line");
      }
    } catch (const Error& error) {
      fail(error);
    }
    wake_link_ = configureSelfLink("wake", getTimeConverter(getCoreTimeBase()),
                                   new SST::Event::Handler<SstBackend, &SstBackend::wake>(this));
    for (const Statistic& statistic : bridge_->statistics(0)) {
      statistics_.push_back(declares(ELI_getStatistics(), statistic.name)
                                ? registerStatistic<double>(statistic.name)
                                : registerStatistic<double>(std::string(kExtra), statistic.name));
    }
  }

  bool isClocked() override { return false; }

  bool issueRequest(ReqId id, SST::MemHierarchy::Addr address, bool is_write, std::uint32_t flags,
                    unsigned /*bytes*/) override {
    Access access;
    access.address = address;
    if (is_write) {
      const bool posted = (flags & SST::MemHierarchy::MemEventBase::F_NORESPONSE) != 0;
      access.command = posted ? Command::kWriteBack : Command::kWrite;
    }
    // An eviction names its cache and a flush names nobody; neither says which core wrote.
    if (access.command != Command::kWriteBack) {
      access.sender = std::hash<std::string>{}(getRequestor(id));
    }

    now_ = getCurrentSimCycle();
    bool accepted = false;
    try {
      if (address >= getMemSize()) {
        throw Error("address " + std::to_string(address) + " is out of range: mem_size is " +
                    std::to_string(getMemSize()) + " bytes");
      }
      accepted = bridge_->offer(now_, access, [this, id] { handleMemResponse(id, 0); });
    } catch (const Error& error) {
      fail(error);
    }
    schedule_wake();
    return accepted;
  }

  void finish() override {
    now_ = std::max(now_, getCurrentSimCycle());
    const std::vector<Statistic> values = bridge_->statistics(now_);
    for (std::size_t i = 0; i < values.size(); ++i) {
      statistics_[i]->addData(values[i].value);
    }
    try {
      bridge_->write_perfetto(now_);
    } catch (const Error& error) {
      fail(error);
    }
  }

 private:
  static Settings settings_of(const SST::Params& params) {
    const std::vector<SST::ElementInfoParam> inherited{MEMBACKEND_ELI_PARAMS};
    Settings settings;
    for (const std::string& key : params.getKeys()) {
      if (!declares(inherited, key)) {
        settings.set(key, params.find<std::string>(key));
      }
    }
    return settings;
  }

  void fail(const Error& error) const {
    output->fatal(CALL_INFO, 2, "%s: %s\n", getName().c_str(), error.what());
  }

  void wake(SST::Event* /*none*/) {
    now_ = getCurrentSimCycle();
    wakes_.erase(now_);
    try {
      bridge_->run(now_);
    } catch (const Error& error) {
      fail(error);
    }
    schedule_wake();
  }

  // An event cannot be taken back, so one is sent only if it comes before all that are under way.
  void schedule_wake() {
    const Tick when = bridge_->next_wake();
    if (when != kNoTick && (wakes_.empty() || when < *wakes_.begin())) {
      wakes_.insert(when);
      wake_link_->send(when - now_, nullptr);
    }
  }

  std::unique_ptr<Bridge> bridge_;
  SST::Link* wake_link_ = nullptr;
  std::set<Tick> wakes_;
  Tick now_ = 0;  ///< In a parallel run, the end time can lie before it.
  std::vector<SST::Statistics::Statistic<double>*> statistics_;
};

}  // namespace xpsim::hosts
