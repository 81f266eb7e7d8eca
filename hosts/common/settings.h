// What a user tells an adapter. Every host hands it over as text, so it is checked in one place.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "machine/declaration.h"
#include "xpsim.h"

namespace xpsim::hosts {

constexpr const char* kDefaultMachine = "apache-128";

/// Every setting but `machine`, `plugin` and `perfetto`, declared like the machine's parameters.
const std::vector<Declaration>& setting_declarations();

struct Settings {
  /// The declared defaults.
  Settings();

  /// Sets a setting or, if the key has a dot, overrides a parameter of the machine.
  void set(const std::string& key, const std::string& value);
  /// The same from "key=value".
  void set(const std::string& assignment);

  /// The machine with its plugins loaded, its overrides applied, and the host's share taken off.
  [[nodiscard]] Machine load_machine() const;

  /// Such as "the pmem of machine 'fast20'", for messages.
  [[nodiscard]] std::string describe_memory() const;

  std::string machine = kDefaultMachine;
  std::vector<std::string> plugins;  ///< Compiled files. The setting joins them with colons.
  std::vector<std::pair<std::string, std::string>> overrides;
  Memory memory{};
  std::uint8_t home{};
  std::uint8_t socket{};
  std::uint64_t seed{};
  bool sources_by_region{};
  std::uint64_t source_region{};
  std::uint64_t backlog{};
  bool wrap{};
  double host_latency_ns{};
  std::string perfetto;  ///< The file for the requests' journeys. Empty: they are not recorded.
  Time perfetto_from{};
  Time perfetto_for{};
};

/// Reads a whole number that one host adds to the settings; `key` is for the message.
std::int64_t parse_count(const std::string& key, const std::string& text, double least,
                         double most);

}  // namespace xpsim::hosts
