// Machine: values by key, and the rules that tie parameters to each other.
#include <algorithm>
#include <numeric>
#include <unordered_map>

#include "machine/parameters.h"
#include "machine/values.h"
#include "xpsim.h"

namespace xpsim {
namespace {

std::size_t edit_distance(const std::string& from, const std::string& to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t column = 1; column < row.size(); ++column) {
      const std::size_t replaced = diagonal + (letter == to[column - 1] ? 0 : 1);
      diagonal = row[column];
      row[column] = std::min({replaced, row[column] + 1, row[column - 1] + 1});
    }
  }
  return row.back();
}

std::string nearest_key(const std::string& key) {
  const auto distance = [typed = key.substr(0, 64)](const std::string& known) {
    return std::min(edit_distance(typed, known),
                    edit_distance(typed, known.substr(known.find('.') + 1)));
  };
  return std::min_element(declarations().begin(), declarations().end(),
                          [&](const Declaration& one, const Declaration& other) {
                            return distance(one.key) < distance(other.key);
                          })
      ->key;
}

std::size_t place_of(const std::string& key) {
  static const auto places = [] {
    std::unordered_map<std::string, std::size_t> table;
    for (const Declaration& declaration : declarations()) {
      table.emplace(declaration.key, table.size());
    }
    return table;
  }();
  auto place = places.find(key);
  if (place == places.end()) place = places.find(lower_case(trimmed(key)));
  if (place != places.end()) return place->second;
  throw Error("unknown parameter " + quoted(key) + "; did you mean " + nearest_key(key) + "?");
}

}  // namespace

Machine::Machine() {
  for (const Declaration& declaration : declarations()) {
    values_.push_back(declaration.default_value);
  }
}

void Machine::set(const std::string& key, const std::string& value) {
  const std::size_t place = place_of(key);
  values_[place] = parse_value(declarations()[place], value);
}

double Machine::get(const std::string& key) const { return values_[place_of(key)]; }

std::string Machine::text(const std::string& key) const {
  const std::size_t place = place_of(key);
  return format_value(declarations()[place], values_[place]);
}

void Machine::check() const {
  const auto require = [&](bool holds, const std::string& key, const std::string& expected) {
    if (!holds) throw Error(key + " is " + text(key) + "; expected " + expected);
  };
  const auto other = [&](const std::string& key) { return key + " (" + text(key) + ")"; };

  for (const char* key :
       {"pmem.interleave", "dimm.xpline", "dram.row", "cxl.interleave", "cache.l1_size"}) {
    const auto bytes = static_cast<std::uint64_t>(get(key));
    require((bytes & (bytes - 1)) == 0, key, "a power of two");
  }
  require(get("pmem.interleave") <= get("pmem.dimm_capacity"), "pmem.interleave",
          "at most " + other("pmem.dimm_capacity"));
  require(get("pmem.dimms") * get("pmem.dimm_capacity") <= 8192 * kGiB, "pmem.dimms",
          "at most 8T on a socket, with " + other("pmem.dimm_capacity"));
  require(get("pmem.power") >= get("media.idle_power") + 0.1, "pmem.power",
          "at least 0.1W more than " + other("media.idle_power"));
  require(get("cxl.flit_framing") < get("cxl.flit"), "cxl.flit_framing",
          "less than " + other("cxl.flit"));
  const double device = text("cxl.media") == "dram" ? get("cxl.dram_capacity")
                                                    : get("pmem.dimms") * get("pmem.dimm_capacity");
  require(get("cxl.devices") * device <= 8192 * kGiB, "cxl.devices", "at most 8T on a socket");
  require(get("cxl.devices") > 0 || get("cxl.replaces_pmem") == 0, "cxl.devices",
          "at least 1 with " + other("cxl.replaces_pmem"));
  require(get("dram.refresh") < get("dram.refresh_interval"), "dram.refresh",
          "less than " + other("dram.refresh_interval"));
}

}  // namespace xpsim
