#include "media/xpoint.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace xpsim {

XPoint::XPoint(Context& context, const XPointParameters& parameters, Ait& ait, Wear& wear,
               const Geometry& geometry, Seed seed, Locator locate, std::string name)
    : context_(context),
      parameters_(parameters),
      ait_(ait),
      wear_(wear),
      locate_(std::move(locate)),
      name_(std::move(name)),
      xplines_(geometry.xplines),
      block_bits_(log2_of(kPageBytes / parameters.xpline)),
      read_latency_(scaled(parameters.read_latency, parameters.read_rate)),
      read_(cost(parameters.read_energy, parameters.read_rate, parameters.read_busy)),
      write_(cost(parameters.write_energy, parameters.write_rate, parameters.write_busy)),
      banks_(parameters.banks),
      bank_count_(banks_.size()),
      scheduler_(parameters.scheduler, geometry, seed) {}

double XPoint::energy(double nanojoules_per_byte) const {
  const auto bytes = static_cast<double>(parameters_.xpline);
  const auto reference = static_cast<double>(parameters_.reference_xpline);
  return nanojoules_per_byte * (bytes + parameters_.fixed_energy * (reference - bytes));
}

Time XPoint::scaled(Time time, double rate) const {
  const auto bytes = static_cast<double>(parameters_.xpline);
  const auto reference = static_cast<double>(parameters_.reference_xpline);
  // A smaller XPLine saves most where the whole time is transfer.
  const double least = static_cast<double>(time) * std::min(1.0, bytes / reference);
  return std::max<Time>(time + std::llround((bytes - reference) / rate * kNanosecond),
                        std::llround(least));
}

XPoint::Cost XPoint::cost(double nanojoules_per_byte, double rate, Time bank) const {
  const double watts = parameters_.power - parameters_.idle_power;
  const auto bytes = static_cast<double>(parameters_.xpline);
  return {std::llround(energy(nanojoules_per_byte) / watts * kNanosecond),
          std::llround(bytes / rate * kNanosecond), scaled(bank, rate)};
}

void XPoint::access(MediaAccess& access) {
  if (!next_.scheduled() && free_at() <= access.arrives_at) return serve(access);
  (access.kind == MediaAccess::Kind::kRead ? waiting_reads_ : waiting_writes_).push(&access);
  if (!next_.scheduled()) context_.events.schedule(next_, std::max(free_at(), context_.now()));
}

void XPoint::serve_next() {
  bool write = waiting_reads_.empty();
  if (!write && !waiting_writes_.empty()) {
    const MediaQueues waiting{{waiting_reads_.size(), waiting_reads_.front()->arrives_at},
                              {waiting_writes_.size(), waiting_writes_.front()->arrives_at},
                              writing_,
                              in_a_row_,
                              context_.now()};
    write = scheduler_.ask(&MediaScheduler::writes_next, waiting);
  }
  serve(*(write ? waiting_writes_ : waiting_reads_).pop());
  if (!waiting_reads_.empty() || !waiting_writes_.empty()) {
    context_.events.schedule(next_, std::max(free_at(), context_.now()));
  }
}

void XPoint::serve(MediaAccess& access) {
  const bool writes = access.kind != MediaAccess::Kind::kRead;
  const Time time = std::max({context_.now(), access.arrives_at, stalled_until()});
  if (std::exchange(writing_, writes) != writes) {
    // The channels turn round as soon as the last access has left them.
    channels_.book(channels_.free_at(), parameters_.turnaround);
    in_a_row_ = 0;
  }
  in_a_row_ += in_a_row_ < std::numeric_limits<int>::max() ? 1 : 0;
  access.ends_at(writes ? write(access, time) : read(access, time));
}

Time XPoint::read(const MediaAccess& access, Time time) {
  ++reads_;
  Time started = start(access.xpline, time, read_);
  if (const Written& last = written(access.xpline);
      last.xpline == access.xpline && last.settled_at > started) {
    ++unsettled_reads_;
    started = last.settled_at;
  }
  read_wait_ += started - access.arrives_at;
  return started + read_latency_;
}

Time XPoint::write(const MediaAccess& access, Time time) {
  const bool partial = access.kind == MediaAccess::Kind::kPartialWrite;
  ++writes_;
  merges_ += partial ? 1 : 0;
  if (context_.write_watcher) {
    context_.write_watcher(locate_(access.xpline * parameters_.xpline), 0, parameters_.xpline);
  }
  wear_.count_write(access.xpline >> block_bits_, context_.now());
  hot_.count_write(access.xpline);
  Cost cost = write_;
  if (partial) cost.bank += read_.bank;
  const Time end = start(access.xpline, std::max(time, stalled_until()), cost) + cost.bank;
  unsettle(access.xpline, end);
  return end;
}

void XPoint::unsettle(std::uint64_t xpline, Time written_at) {
  if (parameters_.settling > 0) written(xpline) = {xpline, written_at + parameters_.settling};
}

Time XPoint::start(std::uint64_t xpline, Time time, const Cost& cost) {
  const std::uint64_t block = xpline >> block_bits_;
  const Time powered = power_.book(time - parameters_.power_window, cost.power);
  const Time issued = channels_.book(std::max(time, powered), cost.channels);
  // The AIT scatters blocks over the media; within one, XPLines take the banks in turn.
  const auto turn = static_cast<std::uint32_t>(scramble(block) + xpline);
  Resource& bank = banks_[turn % bank_count_];
  return bank.book(std::max(ait_.translate(block, time), issued), cost.bank);
}

void XPoint::report(Report& report) const {
  const std::uint64_t bytes = parameters_.xpline;
  report.total("media.read_bytes", "B", "Read from the media for reads", reads_ * bytes);
  report.total("media.write_bytes", "B", "Written to the media", writes_ * bytes);
  report.total("media.merge_bytes", "B", "Read from the media for partial writes", merges_ * bytes);
  report.total("media.unsettled_reads", "count", "Reads that wait for an XPLine just written",
               unsettled_reads_);
  report.average("media.power_utilisation", "ratio", "Share of a DIMM's media power in use",
                 power_.busy(report.now()));
  report.average("media.waiting_reads", "count",
                 "Reads that wait for a DIMM's AIT, power or banks, or for a write to settle",
                 read_wait_);
  report.average("media.channel_utilisation", "ratio",
                 "Share of time for which a DIMM's media channels are busy",
                 channels_.busy(report.now()));
  Time busy = 0;
  for (const Resource& bank : banks_) busy += bank.busy(report.now());
  report.average("media.bank_utilisation", "ratio", "Share of a DIMM's banks that are busy",
                 busy / static_cast<Time>(banks_.size()));
  // Power that is saved up counts as a backlog below zero.
  const Time owed = std::max(power_.free_at() - report.now(), -parameters_.power_window);
  report.backlog("the DIMMs' power budgets", owed / std::max({read_.power, write_.power, Time{1}}),
                 reads_ + writes_);
  report_costs(report);
}

void XPoint::report_costs(Report& report) const {
  // To move a block is to read and to write each of its XPLines.
  const std::uint64_t moved = wear_.moves() << block_bits_;
  report.energy("media", "Spent on reading and writing the media",
                static_cast<double>(reads_ + moved) * energy(parameters_.read_energy) +
                    static_cast<double>(writes_ + moved) * energy(parameters_.write_energy));
  report.idle_power("media", "Spent by the Optane DIMMs whatever they do", parameters_.idle_power);
  report.wear(name_, wearing(writes_ + moved));
}

Wearing XPoint::wearing(std::uint64_t writes) const {
  const double endurance = parameters_.endurance;
  Wearing wearing{static_cast<double>(writes) / static_cast<double>(xplines_) / endurance,
                  std::min(1.0, wear_.threshold() / endurance)};
  // A walk that only passes by can write an XPLine twice for each line: its mark and its data.
  const std::uint64_t in_passing = 2 * std::max<std::uint64_t>(parameters_.xpline / kLineBytes, 4);
  for (const HotXpLines::Count& count : hot_.counts()) {
    if (count.writes <= in_passing) continue;
    const std::uint64_t address =
        context_.workload_address(locate_(count.xpline * parameters_.xpline));
    double& wear = wearing.hot_blocks[address / kPageBytes * kPageBytes];
    wear = std::max(wear, static_cast<double>(count.writes) / endurance);
  }
  return wearing;
}

}  // namespace xpsim
