#include "drivers/trace/detection.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "drivers/trace/fields.h"

namespace xpsim::trace {
namespace {

/// With its end.
std::string_view next_line(Text text) {
  const char* const start = text.at;
  text.next_line(start);
  return {start, static_cast<std::size_t>(text.at - start)};
}

Text text_of(std::string_view lines) {
  Text text;
  text.at = lines.data();
  text.end = lines.data() + lines.size();
  return text;
}

std::optional<BadField> fault_in(std::string_view line, const Format& format) {
  Text text = text_of(line);
  text.cycle = format.cycle_ns * kNanosecond;
  text.guessed = true;
  std::vector<Record> batch;
  try {
    format.parse(text, batch);
    return std::nullopt;
  } catch (const BadField& fault) {
    return fault;
  }
}

/// How many lines of the sample the format reads, up to the point where it clearly does not fit.
std::uint64_t lines_read(const Format& format, Text sample) {
  constexpr std::uint64_t kPatience = 8;
  std::uint64_t read = 0;
  for (std::uint64_t failures = 0; sample.at != sample.end && failures < kPatience;) {
    if (!is_blank(sample.at)) ++(fault_in(next_line(sample), format) ? failures : read);
    sample.next_line(sample.at);
  }
  return read;
}

/// The line with its faulty field replaced by one that the format takes there, if there is one.
/// Only with `reshape` may the line's last field be added or removed.
std::optional<std::string> mended(const std::string& line, const BadField& fault,
                                  const Format& format, bool reshape) {
  const char* end = fault.field;
  while (characters::kind(*end) < characters::kBlank || (fault.comma && *end == ',')) ++end;
  const std::string before = std::string(line.data(), fault.field) + " ";
  const std::string after(end, line.data() + line.size());
  if (is_blank((before + after).c_str())) return std::nullopt;  // Any single field would do.
  if (end == fault.field && !reshape) return std::nullopt;
  // A wrong word was probably meant as a word, and a wrong number as a number.
  std::vector<const char*> fields = {"1", "0x1", "0x1:", "1:", "1ns"};
  if (characters::is_letter(*fault.field)) fields = {"load", "ld", "r", "read", "l"};
  if (reshape && is_blank(after.c_str())) fields.push_back("");
  for (const char* field : fields) {
    const std::string start = before + field;
    const std::string changed = start + after;
    const std::optional<BadField> next = fault_in(changed, format);
    if (!next || next->field == nullptr || next->field > changed.data() + start.size()) {
      return changed;
    }
  }
  return std::nullopt;
}

constexpr int kTooManyChanges = 8;

/// How many of the line's fields must change before the format reads it.
int changes_needed(std::string line, const Format& format) {
  for (int changes = 0; changes < kTooManyChanges; ++changes) {
    const std::optional<BadField> fault = fault_in(line, format);
    if (!fault) return changes;
    if (fault->field == nullptr) return changes + 1;
    std::optional<std::string> better = mended(line, *fault, format, changes == 0);
    if (!better) break;
    line = std::move(*better);
  }
  return kTooManyChanges;
}

}  // namespace

std::vector<const Format*> formats_that_fit(const Text& sample) {
  std::vector<const Format*> best;
  std::uint64_t most = 1;
  for (const Format& format : formats()) {
    const std::uint64_t read = format.parse != nullptr ? lines_read(format, sample) : 0;
    if (read > most) best.clear();
    most = std::max(most, read);
    const auto wins = [&](const Format* other) { return other->name == format.yields_to; };
    if (read == most && std::none_of(best.begin(), best.end(), wins)) best.push_back(&format);
  }
  return best;
}

std::vector<const Format*> formats_that_fit_line(const Text& text) {
  return formats_that_fit(text_of(next_line(text)));
}

std::string near_miss(const Text& text) {
  const std::string_view line = next_line(text);
  const char* const first_field = std::find_if(
      line.data(), &line.back(), [](char c) { return characters::kind(c) < characters::kBlank; });
  // Best is the format that needs the fewest changes, and then the one that reads furthest.
  std::pair<int, const char*> best(-kTooManyChanges, first_field);
  std::string likeliest;
  std::string all;
  for (const Format& format : formats()) {
    all += "\n  " + describe(format);
    const auto fault = format.parse != nullptr ? fault_in(line, format) : std::nullopt;
    if (!fault) continue;
    const std::pair score(-changes_needed(std::string(line), format),
                          fault->field != nullptr ? fault->field : &line.back());
    if (score <= best) continue;
    best = score;
    likeliest = "The likeliest is " + describe(format) + ": " + describe(*fault);
  }
  return likeliest.empty() ? "Expected one of:" + all : likeliest;
}

std::string describe(const Format& format) {
  return std::string(format.name) + " (" + std::string(format.shape) + ")";
}

}  // namespace xpsim::trace
