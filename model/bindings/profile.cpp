// A program's recording, for xpsim/workloads/programs/.
#include <pybind11/pybind11.h>

#include <memory>

#include "bindings/bindings.h"
#include "bindings/trace.h"
#include "drivers/profile/recording.h"

namespace py = pybind11;
using namespace pybind11::literals;

namespace xpsim {
namespace {

using profile::Recording;

std::unique_ptr<Recording> create(bool function, std::uint64_t skip, std::uint64_t length,
                                  bool warm, std::size_t seats, const std::string& spool_path) {
  return std::make_unique<Recording>(profile::Choice{function, skip, length, warm}, seats,
                                     spool_path);
}

void feed(Recording& recording, const py::bytes& bytes) {
  const std::string_view view(bytes);
  unlocked([&] { recording.feed(view); });
}

/// Its text, and that of the program's own site that called it.
py::tuple describe_site(const Recording& recording, std::uint32_t number) {
  const auto text = [&](std::uint32_t site) {
    return py::bytes(site == 0 ? "" : *recording.sites()[site].text);
  };
  return py::make_tuple(text(number), text(recording.sites()[number].caller));
}

py::dict finish(Recording& recording, const py::function& poll) {
  recording.finish();
  const profile::Survey survey = recording.survey([&] { poll(); });
  py::list areas;
  for (std::size_t area = 0; area < survey.areas.size(); ++area) {
    if (!survey.touched[area]) continue;
    const auto [start, size] = profile::range_of(area);
    const bool file = area >= profile::kFirstFile;
    const py::bytes name(file ? recording.files().names()[area - profile::kFirstFile] : "");
    areas.append(py::make_tuple(area, name, start, size, from_totals(survey.areas[area])));
  }
  py::list files;
  for (const std::string& name : recording.files().names()) files.append(py::bytes(name));
  profile::Part& part = recording.part();
  return py::dict("totals"_a = from_totals(survey.totals), "areas"_a = areas,
                  "instructions"_a = survey.instructions, "threads"_a = survey.threads,
                  "called"_a = part.called(), "begun"_a = part.begun(),
                  "counted"_a = part.counted(), "files"_a = files,
                  "undecodable"_a = recording.undecodable());
}

py::dict replay(Recording& recording, const Machine& machine, const py::dict& given) {
  trace::Settings settings = to_settings(given);
  trace::Spool& spool = recording.part().spool();
  settings.records = spool.records();
  const trace::Outcome outcome = unlocked([&] {
    return trace::replay_on_cores(machine, trace::Spool::Readers(spool).sources, settings);
  });
  py::list costs;
  for (std::uint32_t site = 0; site < outcome.costs.size(); ++site) {
    const trace::Blame::Cost& cost = outcome.costs[site];
    if (cost.waiting == 0 && cost.write_bytes == 0 && cost.media_bytes == 0) continue;
    costs.append(py::make_tuple(site, cost.waiting, cost.write_bytes, cost.media_bytes));
  }
  py::dict result = from_outcome(outcome);
  result["costs"] = costs;
  return result;
}

void write(Recording& recording, const py::function& write) {
  recording.write([&](std::string_view text) { write(py::bytes(text.data(), text.size())); });
}

}  // namespace

void bind_profile(py::module_& module) {
  py::class_<Recording>(module, "Recording")
      .def(py::init(&create))
      .def("feed", feed)
      .def("finish", finish)
      .def("site", describe_site)
      .def("replay", replay)
      .def("write", write);
}

}  // namespace xpsim
