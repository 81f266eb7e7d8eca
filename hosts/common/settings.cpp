#include "common/settings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "kernel/sizes.h"
#include "machine/values.h"

namespace xpsim::hosts {
namespace {

using Kind = Declaration::Kind;

/// These are measured from the core, so they include its caches.
constexpr std::array kWays{"controller.read_latency", "controller.write_latency",
                           "controller.write_back_latency"};

void assign(Settings& settings, const std::string& key, double value) {
  const auto whole = static_cast<std::uint64_t>(value);
  if (key == "memory") settings.memory = static_cast<Memory>(whole);
  if (key == "home") settings.home = whole;
  if (key == "socket") settings.socket = whole;
  if (key == "seed") settings.seed = whole;
  if (key == "sources") settings.sources_by_region = whole == 1;
  if (key == "source_region") settings.source_region = whole;
  if (key == "backlog") settings.backlog = whole;
  if (key == "wrap") settings.wrap = whole == 1;
  if (key == "host_latency") settings.host_latency_ns = value;
  if (key == "perfetto_from") settings.perfetto_from = std::llround(value * kNanosecond);
  if (key == "perfetto_for") settings.perfetto_for = std::llround(value * kNanosecond);
}

}  // namespace

const std::vector<Declaration>& setting_declarations() {
  static const std::vector<Declaration> all{
      Declaration::choice("memory", {"pmem", "dram", "cxl", "tiered"},
                          "Which of the machine's memories this is: pmem, dram, cxl or tiered"),
      Declaration({"home", Kind::kCount, 0, 0, 1, "The socket that holds the memory"}),
      Declaration({"socket", Kind::kCount, 0, 0, 1,
                   "The socket that sends the requests; the memory is far if it is not home"}),
      Declaration({"seed", Kind::kCount, 1, 0, 1e15, "Seeds the model's random choices"}),
      Declaration::choice("sources", {"host", "region"},
                          "Whose credits a request uses: host (its sender, or its region if the "
                          "host names none) or region (always its region)"),
      Declaration({"source_region", Kind::kSize, kGiB, kLineBytes, 1024 * 1024 * kGiB,
                   "Size of the aligned address regions that each count as one source"}),
      Declaration({"backlog", Kind::kCount, 32, 0, 65536,
                   "Lines that a source may have waiting for credits before the host is refused"}),
      Declaration({"wrap", Kind::kFlag, 0, 0, 1,
                   "Fold addresses beyond the memory's capacity into it, instead of failing"}),
      Declaration({"host_latency", Kind::kTime, 0, 0, 1e5,
                   "What the host's own caches and buses add to a miss, there and back. It is "
                   "taken off the machine's way between the cores and the controllers"}),
      Declaration({"perfetto_from", Kind::kTime, 0, 0, 1e14,
                   "The host's time at which the stretch in the file `perfetto` starts"}),
      Declaration({"perfetto_for", Kind::kTime, 10'000, 1, 1e14, "The length of that stretch"}),
  };
  return all;
}

std::int64_t parse_count(const std::string& key, const std::string& text, double least,
                         double most) {
  const Declaration count({key, Kind::kCount, least, least, most, ""});
  return static_cast<std::int64_t>(parse_value(count, text));
}

Settings::Settings() {
  for (const Declaration& setting : setting_declarations()) {
    assign(*this, setting.key, setting.default_value);
  }
}

void Settings::set(const std::string& key, const std::string& value) {
  if (key.find('.') != std::string::npos) {
    overrides.emplace_back(key, value);
    return;
  }
  if (key == "machine") {
    machine = trimmed(value);
    return;
  }
  if (key == "perfetto") {
    perfetto = trimmed(value);
    return;
  }
  if (key == "plugin") {
    std::istringstream paths(value);
    for (std::string path; std::getline(paths, path, ':');) {
      if (!trimmed(path).empty()) plugins.push_back(trimmed(path));
    }
    return;
  }
  std::string known = "machine, plugin, perfetto";
  for (const Declaration& setting : setting_declarations()) {
    if (key == setting.key) {
      assign(*this, key, parse_value(setting, value));
      return;
    }
    known.append(", ").append(setting.key);
  }
  throw Error("unknown setting " + xpsim::quoted(key) + "; expected " + known +
              " or a machine's parameter such as pmem.dimms");
}

void Settings::set(const std::string& assignment) {
  const auto equals = assignment.find('=');
  if (equals == std::string::npos) {
    throw Error("cannot set " + xpsim::quoted(assignment) +
                "; expected KEY=VALUE, such as pmem.dimms=1");
  }
  set(trimmed(assignment.substr(0, equals)), assignment.substr(equals + 1));
}

Machine Settings::load_machine() const {
  Machine loaded = Machine::load(machine, "", plugins);
  for (const auto& [key, value] : overrides) loaded.set(key, value);
  for (const char* way : kWays) {
    // A host that is slower than the whole way leaves nothing of it.
    const double rest = std::max(0.0, loaded.get(way) - host_latency_ns);
    if (host_latency_ns > 0)
      loaded.set(way, std::to_string(std::llround(rest * kNanosecond)) + "ps");
  }
  return loaded;
}

std::string Settings::describe_memory() const {
  return "the " + format_value(setting_declarations().front(), static_cast<double>(memory)) +
         " of machine " + xpsim::quoted(machine);
}

}  // namespace xpsim::hosts
