#include "drivers/trace/fields.h"

#include <algorithm>
#include <limits>

namespace xpsim::trace {
namespace {

/// The field that starts at `at`, quoted and printable, or "the end of the line".
std::string describe_field(const char* at) {
  constexpr std::size_t kShown = 40;
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string text;
  for (; characters::kind(*at) < characters::kBlank; ++at) {
    if (text.size() >= kShown) {
      text += "...";
      break;
    }
    const auto byte = static_cast<unsigned char>(*at);
    if (byte >= ' ' && byte <= '~') {
      text += *at;
    } else {
      text += {'\\', 'x', kHex[byte / 16], kHex[byte % 16]};
    }
  }
  return text.empty() ? "the end of the line" : "'" + text + "'";
}

}  // namespace

std::string describe(const BadField& fault) {
  if (fault.comma) {
    return "found a comma after " + describe_field(fault.field) +
           "; expected a number with a decimal point, and without thousands separators";
  }
  const bool one_field = fault.field != nullptr;
  return (one_field ? "found " + describe_field(fault.field) + "; " : "") + "expected " +
         fault.expected;
}

bool is_blank(const char* line) {
  try {
    const Fields fields(line);
    fields.check_comment();
    return fields.done();
  } catch (const BadField&) {
    return false;
  }
}

bool Fields::is_failed_formula(const char* at) {
  const char* end = at + 1;
  while (characters::kind(*end) < characters::kBlank) ++end;
  const std::string_view cell(at, end - at);
  const auto errors = {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!"};
  return std::find(errors.begin(), errors.end(), cell) != errors.end();
}

bool Fields::overflows(const char* at, unsigned base) {
  std::uint64_t value = 0;
  for (; characters::digit(*at) < base; ++at) {
    const unsigned digit = characters::digit(*at);
    if (value > (std::numeric_limits<std::uint64_t>::max() - digit) / base) return true;
    value = value * base + digit;
  }
  return false;
}

}  // namespace xpsim::trace
