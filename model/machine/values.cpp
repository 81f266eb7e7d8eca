#include "machine/values.h"

#include <algorithm>
#include <cmath>
#include <locale>
#include <map>
#include <optional>
#include <sstream>

namespace xpsim {
namespace {

using Kind = Declaration::Kind;

std::optional<double> parse_number(const std::string& text) {
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  double value = 0;
  if (stream >> value && stream.eof()) return value;
  return std::nullopt;
}

std::string format_number(double value) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  for (const int digits : {15, 16, 17}) {
    stream.str("");
    stream.precision(digits);
    stream << value;
    if (parse_number(stream.str()) == value) break;
  }
  return stream.str();
}

/// The suffixes that a number may have, in lower case, and what each multiplies it by.
std::map<std::string, double> suffixes(const Declaration& declaration) {
  std::map<std::string, double> known = {{"", 1}, {lower_case(declaration.unit), 1}};
  if (declaration.kind == Kind::kTime) {
    known.insert({{"ps", 1e-3}, {"us", 1e3}, {"\xC2\xB5s", 1e3}, {"ms", 1e6}});
  } else if (declaration.kind == Kind::kSize) {
    double factor = 1;
    for (const std::string prefix : {"k", "m", "g", "t"}) {
      factor *= 1024;
      known.insert({{prefix, factor}, {prefix + "b", factor}, {prefix + "ib", factor}});
    }
  } else if (known.count("w") > 0) {
    known.insert({"mw", 1e-3});
  }
  return known;
}

std::optional<double> parse_quantity(const Declaration& declaration, const std::string& text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789.+-e"), text.size());
  const auto known = suffixes(declaration);
  const auto suffix = known.find(trimmed(text.substr(end)));
  const auto number = parse_number(text.substr(0, end));
  if (!number || suffix == known.end()) return std::nullopt;
  const double value = *number * suffix->second;
  const bool whole = declaration.kind == Kind::kCount || declaration.kind == Kind::kSize;
  if (whole && value != std::floor(value)) return std::nullopt;
  if (value < declaration.minimum || value > declaration.maximum) return std::nullopt;
  return value;
}

std::optional<double> parse(const Declaration& declaration, const std::string& text) {
  if (declaration.kind == Kind::kFlag) {
    if (text == "true" || text == "on" || text == "yes" || text == "1") return 1;
    if (text == "false" || text == "off" || text == "no" || text == "0") return 0;
    return std::nullopt;
  }
  if (declaration.kind != Kind::kChoice) return parse_quantity(declaration, text);
  const auto& names = declaration.choices;
  const auto name = std::find(names.begin(), names.end(), text);
  if (name == names.end()) return std::nullopt;
  return static_cast<double>(name - names.begin());
}

std::string expected_form(const Declaration& declaration) {
  if (declaration.kind == Kind::kFlag) return "true or false";
  if (declaration.kind == Kind::kChoice) {
    std::string names = "one of:";
    for (const std::string& name : declaration.choices) names += " " + name;
    return declaration.policies.empty() ? names : names + ", or that of a loaded plugin";
  }
  const std::map<Kind, std::string> nouns = {{Kind::kCount, "a whole number"},
                                             {Kind::kSize, "a size"},
                                             {Kind::kTime, "a time"},
                                             {Kind::kReal, "a number"}};
  return nouns.at(declaration.kind) + " from " + format_value(declaration, declaration.minimum) +
         " to " + format_value(declaration, declaration.maximum);
}

}  // namespace

double parse_value(const Declaration& declaration, const std::string& text) {
  if (const auto value = parse(declaration, lower_case(trimmed(text)))) return *value;
  throw Error(declaration.key + " is " + quoted(text) + "; expected " + expected_form(declaration));
}

std::string format_value(const Declaration& declaration, double value) {
  if (declaration.kind == Kind::kFlag) return value != 0 ? "true" : "false";
  if (declaration.kind == Kind::kChoice) {
    return declaration.choices.at(static_cast<std::size_t>(value));
  }
  std::string unit = declaration.unit;
  if (declaration.kind == Kind::kSize) {
    for (const char* larger : {"K", "M", "G", "T"}) {
      if (value == 0 || std::fmod(value, 1024) != 0) break;
      value /= 1024;
      unit = larger;
    }
  }
  return format_number(value) + unit;
}

std::string trimmed(const std::string& text) {
  constexpr const char* kSpace = " \t\r\n";
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string::npos) return "";
  return text.substr(first, text.find_last_not_of(kSpace) - first + 1);
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = std::tolower(letter, std::locale::classic());
  return text;
}

std::string quoted(const std::string& text) {
  constexpr std::size_t kLongest = 80;
  std::string shown = text.substr(0, kLongest);
  std::replace_if(
      shown.begin(), shown.end(), [](unsigned char byte) { return byte < ' '; }, '?');
  return "'" + shown + (text.size() > kLongest ? "...'" : "'");
}

}  // namespace xpsim
