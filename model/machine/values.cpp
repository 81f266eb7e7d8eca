#include "machine/values.h"

#include <algorithm>
#include <cmath>
#include <locale>
#include <map>
#include <optional>
#include <sstream>

#include "machine/units.h"
#include "machine/weights.h"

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

std::optional<double> parse_quantity(const Declaration& declaration, const std::string& text) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789.+-eE"), text.size());
  const auto number = parse_number(text.substr(0, end));
  if (!number) return std::nullopt;
  const auto converted = convert(*number, trimmed(text.substr(end)), declaration.unit);
  if (!converted) return std::nullopt;
  const double value = *converted;
  const bool whole = declaration.kind == Kind::kCount || declaration.kind == Kind::kSize;
  if (whole && value != std::floor(value)) return std::nullopt;
  if (value < declaration.minimum || value > declaration.maximum) return std::nullopt;
  return value;
}

std::optional<double> parse_weights(const std::string& text) {
  const std::size_t colon = text.find(':');
  if (colon == std::string::npos) return std::nullopt;
  const Declaration weight({"", Kind::kCount, 0, 0, Weights::kMost, ""});
  const auto first = parse_quantity(weight, trimmed(text.substr(0, colon)));
  const auto second = parse_quantity(weight, trimmed(text.substr(colon + 1)));
  if (!first || !second || *first + *second == 0) return std::nullopt;
  return Weights{static_cast<int>(*first), static_cast<int>(*second)}.packed();
}

std::optional<double> parse(const Declaration& declaration, const std::string& given) {
  const std::string text = lower_case(given);
  if (declaration.kind == Kind::kFlag) {
    if (text == "true" || text == "on" || text == "yes" || text == "1") return 1;
    if (text == "false" || text == "off" || text == "no" || text == "0") return 0;
    return std::nullopt;
  }
  if (declaration.kind == Kind::kWeights) return parse_weights(text);
  if (declaration.kind != Kind::kChoice) return parse_quantity(declaration, given);
  const auto& names = declaration.choices;
  const auto name = std::find(names.begin(), names.end(), text);
  if (name == names.end()) return std::nullopt;
  return static_cast<double>(name - names.begin());
}

std::string expected_form(const Declaration& declaration) {
  if (declaration.kind == Kind::kFlag) return "true or false";
  if (declaration.kind == Kind::kWeights) {
    return "two whole numbers from 0 to 255, such as 3:1, and not 0:0";
  }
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

std::string advice(const Declaration& declaration, const std::string& text) {
  if (declaration.kind >= Kind::kFlag) return "";
  if (text.find(',') != std::string::npos) return ", with a decimal point and no comma";
  return std::string(declaration.unit.find('B') != std::string::npos ? unit_advice(text) : "");
}

}  // namespace

double parse_value(const Declaration& declaration, const std::string& text) {
  if (const auto value = parse(declaration, trimmed(text))) return *value;
  throw Error(declaration.key + " is " + quoted(text) + "; expected " + expected_form(declaration) +
              advice(declaration, text));
}

std::string format_value(const Declaration& declaration, double value) {
  if (declaration.kind == Kind::kFlag) return value != 0 ? "true" : "false";
  if (declaration.kind == Kind::kChoice) {
    return declaration.choices.at(static_cast<std::size_t>(value));
  }
  if (declaration.kind == Kind::kWeights) {
    const Weights weights = Weights::unpacked(value);
    return std::to_string(weights.first) + ":" + std::to_string(weights.second);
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
