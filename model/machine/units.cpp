#include "machine/units.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "kernel/sizes.h"

namespace xpsim {
namespace {

enum Dimension : std::uint8_t { kTime, kSize, kRate, kTransfers, kFrequency, kPower, kEnergy };

/// How many of the dimension's smallest steps a unit holds: picoseconds, bits, milliwatts and so
/// on.
struct Measure {
  Dimension dimension;
  double steps;
};

struct Name {
  std::string_view text;  ///< In lower case.
  Measure measure;
};

/// The units without a bit or a byte in them. Those of traces come first, since they are read most.
constexpr std::array<Name, 18> kPlain = {{
    {"ns", {kTime, 1e3}},
    {"us", {kTime, 1e6}},
    {"ps", {kTime, 1}},
    {"ms", {kTime, 1e9}},
    {"s", {kTime, 1e12}},
    {"\xC2\xB5s", {kTime, 1e6}},  // The micro sign,
    {"\xCE\xBCs", {kTime, 1e6}},  // the Greek letter that looks the same,
    {"\xB5s", {kTime, 1e6}},      // and the micro sign as Windows-1252 has it.
    {"k", {kSize, 8.0 * kKiB}},
    {"m", {kSize, 8.0 * kMiB}},
    {"g", {kSize, 8.0 * kGiB}},
    {"t", {kSize, 8192.0 * kGiB}},
    {"mw", {kPower, 1}},
    {"w", {kPower, 1e3}},
    {"mt/s", {kTransfers, 1}},
    {"gt/s", {kTransfers, 1e3}},
    {"mhz", {kFrequency, 1}},
    {"ghz", {kFrequency, 1e3}},
}};

char lower(char letter) { return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter; }

bool same(std::string_view one, std::string_view other) {
  return std::equal(one.begin(), one.end(), other.begin(), other.end(),
                    [](char a, char b) { return lower(a) == lower(b); });
}

/// Takes `start` off the text, if the text starts so.
bool take(std::string_view& text, std::string_view start) {
  if (!same(text.substr(0, start.size()), start)) return false;
  text.remove_prefix(start.size());
  return true;
}

/// pJ/B or nJ/bit.
std::optional<Measure> energy(double picojoules, std::string_view per, bool capitals) {
  if (same(per, "bit") || (per == "b" && capitals)) return Measure{kEnergy, 8 * picojoules};
  if (per == "B") return Measure{kEnergy, picojoules};
  return std::nullopt;
}

/// A size such as KiB or Gbit, or a rate such as MB/s or Gbps.
std::optional<Measure> size_or_rate(std::string_view unit) {
  constexpr std::string_view kPrefixes = "kmgt";
  const std::size_t prefix = kPrefixes.find(lower(unit.front()));
  const int power = prefix == std::string_view::npos ? 0 : static_cast<int>(prefix) + 1;
  const bool capital = power > 0 && unit.front() != lower(unit.front());
  if (power > 0) unit.remove_prefix(1);
  const bool binary = power > 0 && take(unit, "i");
  const bool small_b = unit.substr(0, 1) == "b";
  const bool bits = take(unit, "bits") || take(unit, "bit");
  if (!bits && !take(unit, "b")) return std::nullopt;

  const auto scaled = [&](Dimension dimension, double steps, double base) {
    for (int i = 0; i < power; ++i) steps *= base;
    return Measure{dimension, steps};
  };
  if (unit.empty()) {
    // 4kb is always meant as bytes, but 16Gb is a DRAM chip to some and a DIMM to others.
    if (!bits && small_b && capital) return std::nullopt;
    return scaled(kSize, bits ? 1 : 8, 1024);
  }
  if (!same(unit, "/s") && unit != "ps") return std::nullopt;
  // As in 4kb, a small b says nothing where all letters are small. But gbps is always bits.
  const bool small_b_is_bits = small_b && (capital || unit == "ps");
  return scaled(kRate, bits || small_b_is_bits ? 1 : 8, binary ? 1024 : 1000);
}

std::optional<Measure> measure_of(std::string_view unit) {
  if (unit.empty()) return std::nullopt;
  for (const Name& name : kPlain) {
    if (same(unit, name.text)) return name.measure;
  }
  const bool capitals = unit.substr(1, 1) == "J";
  if (take(unit, "pj/")) return energy(1, unit, capitals);
  if (take(unit, "nj/")) return energy(1e3, unit, capitals);
  return size_or_rate(unit);
}

}  // namespace

std::optional<double> convert(double value, std::string_view unit, std::string_view wanted) {
  if (unit.empty() || unit == wanted) return value;
  const std::optional<Measure> to = measure_of(wanted);
  if (!to) return same(unit, wanted) ? std::optional(value) : std::nullopt;
  const std::optional<Measure> from = measure_of(unit);
  if (!from || from->dimension != to->dimension) return std::nullopt;
  // Dividing by 1000 rounds once, and multiplying by 0.001 twice.
  return from->steps >= to->steps ? value * (from->steps / to->steps)
                                  : value / (to->steps / from->steps);
}

std::string_view unit_advice(std::string_view text) {
  const bool small_b = text.find('b') != std::string_view::npos;
  return small_b ? "; write B for bytes, and bit for bits" : "";
}

}  // namespace xpsim
