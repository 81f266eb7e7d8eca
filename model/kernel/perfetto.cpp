#include "kernel/perfetto.h"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <iomanip>
#include <locale>
#include <map>
#include <memory>
#include <sstream>
#include <utility>
#include <vector>

#include "kernel/journeys.h"

namespace xpsim {
namespace {

/// The format knows only processes and their threads. A process is one group of tracks here. All
/// names come from the model's own code, so none needs escaping.
class TraceWriter {
 public:
  TraceWriter() {
    out_.imbue(std::locale::classic());
    out_ << R"({"displayTimeUnit":"ns","traceEvents":[)";
  }

  /// `number` counts the parts that have a level of this name.
  void write(const Journeys::Series& series, int number) {
    const auto& [name, changes] = series;
    if (changes.size() == 1 && changes.front().second == 0) return;
    const int process = group(name.substr(0, name.find('.')));
    for (const auto& [time, value] : changes) {
      event('C', name, process, time) << R"(,"args":{")" << number << R"(":)" << value << "}}";
    }
  }

  void write(const Journey& journey, std::size_t number, Time now) {
    const Request& request = journey.request;
    const int process = group("source " + std::to_string(request.source));
    const auto mark = [&](char phase, const std::string& name, Time time) -> std::ostream& {
      return event(phase, name, process, time) << R"(,"cat":"xpsim","id":)" << number;
    };
    const Time end = std::min(journey.ended, now);
    const std::string name = name_of(journey);
    mark('b', name, journey.began)
        << R"(,"args":{"address":"0x)" << std::hex << request.address << std::dec << R"(","home":)"
        << int{request.home} << R"(,"socket":)" << int{request.socket}
        << (journey.ended == kNever ? R"(,"unfinished":true}})" : "}}");
    const std::vector<Journey::Leg> legs = legs_in_order(journey);
    for (std::size_t index = 0; index < legs.size(); ++index) {
      const Time begins = legs[index].begins;
      const Time ends = index + 1 < legs.size() ? std::min(legs[index + 1].begins, end) : end;
      if (begins / kNanosecond >= ends / kNanosecond) continue;
      const std::string leg = name_of(legs[index]);
      mark('b', leg, begins) << '}';
      mark('e', leg, ends) << '}';
    }
    mark('e', name, end) << '}';
  }

  /// A line across all tracks.
  void write(const char* remark, Time time) { event('i', remark, 0, time) << R"(,"s":"g"})"; }

  std::string finish() {
    out_ << "\n]}\n";
    return out_.str();
  }

 private:
  static std::vector<Journey::Leg> legs_in_order(const Journey& journey) {
    std::vector<Journey::Leg> legs = journey.legs;
    std::stable_sort(legs.begin(), legs.end(),
                     [](const auto& one, const auto& other) { return one.begins < other.begins; });
    if (journey.ended != kNever) {
      const Time answered = journey.ended - journey.mesh;
      while (!legs.empty() && legs.back().begins > answered) legs.pop_back();
      legs.push_back({answered, "mesh", nullptr});
    }
    return legs;
  }

  std::string name_of(const Journey& journey) {
    constexpr std::array kCommands{"read", "write", "write-back"};
    const std::string command = kCommands[static_cast<std::size_t>(journey.request.command)];
    return journey.sender != nullptr ? command + " by " + name_of(*journey.sender) : command;
  }

  std::string name_of(const Journey::Leg& leg) {
    if (leg.part == nullptr) return leg.name;
    return leg.name != nullptr ? name_of(*leg.part) + ": " + leg.name : name_of(*leg.part);
  }

  /// That of the class, without its namespaces.
  const std::string& name_of(const std::type_info& part) {
    std::string& name = classes_[&part];
    if (name.empty()) {
      const std::unique_ptr<char, void (*)(void*)> whole(
          abi::__cxa_demangle(part.name(), nullptr, nullptr, nullptr), std::free);
      name = whole ? whole.get() : part.name();
      name.erase(0, name.rfind(':') + 1);
    }
    return name;
  }

  int group(const std::string& name) {
    const auto [entry, added] = groups_.try_emplace(name, groups_.size() + 1);
    if (added) {
      event('M', "process_name", entry->second, 0) << R"(,"args":{"name":")" << name << R"("}})";
    }
    return entry->second;
  }

  /// Leaves the event open. Times are in microseconds, and Perfetto keeps whole nanoseconds.
  std::ostream& event(char phase, const std::string& name, int process, Time time) {
    const Time ns = time / kNanosecond;
    return out_ << std::exchange(separator_, ",\n") << R"({"ph":")" << phase << R"(","name":")"
                << name << R"(","pid":)" << process << R"(,"tid":)" << process << R"(,"ts":)"
                << ns / 1000 << '.' << std::setfill('0') << std::setw(3) << ns % 1000;
  }

  std::ostringstream out_;
  const char* separator_ = "\n";
  std::map<std::string, int> groups_;
  std::map<const std::type_info*, std::string> classes_;
};

}  // namespace

PerfettoTrace to_perfetto(const Journeys& journeys) {
  TraceWriter writer;
  std::map<std::string, int> parts;
  for (const Journeys::Series& series : journeys.levels()) {
    writer.write(series, parts[series.name]++);
  }
  std::size_t number = 0;
  for (const Journey& journey : journeys.all()) writer.write(journey, ++number, journeys.now());
  const Interval stretch = journeys.stretch();
  const Time end = stretch.start + stretch.length;
  const bool cut = journeys.cut_short();
  if (journeys.now() >= end) writer.write(cut ? "The record is full" : "The stretch ends", end);
  return {writer.finish(), number, cut ? stretch.length : kNever};
}

}  // namespace xpsim
