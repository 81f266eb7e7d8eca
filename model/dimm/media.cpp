#include "dimm/media.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace xpsim {

Media::Cost Media::cost(const Parameters& parameters, double nanojoules_per_byte, double rate,
                        Time bank) {
  const double watts = parameters.pmem_power - parameters.media_idle_power;
  const auto bytes = static_cast<double>(parameters.dimm_xpline);
  return {std::llround(nanojoules_per_byte * bytes / watts * kNanosecond),
          std::llround(bytes / rate * kNanosecond), bank};
}

Media::Media(Context& context, Watcher watcher)
    : context_(context),
      watcher_(std::move(watcher)),
      block_bits_(log2_of(kPageBytes / context.parameters.dimm_xpline)),
      read_(cost(context.parameters, context.parameters.media_read_energy,
                 context.parameters.media_read_rate, context.parameters.media_read_busy)),
      write_(cost(context.parameters, context.parameters.media_write_energy,
                  context.parameters.media_write_rate, context.parameters.media_write_busy)),
      ait_(context.parameters),
      banks_(context.parameters.media_banks),
      wear_(context.parameters.wear_tracked_blocks),
      bank_count_(banks_.size()),
      wear_count_(wear_.size()) {}

Time Media::read(std::uint64_t xpline, Time time) {
  ++reads_;
  const Time started = start(xpline, time, read_);
  read_wait_ += started - time;
  return started + context_.parameters.media_read_latency;
}

Time Media::write(std::uint64_t xpline, bool partial) {
  const Parameters& parameters = context_.parameters;
  ++writes_;
  merges_ += partial ? 1 : 0;
  if (context_.media_watcher) watcher_(xpline * parameters.dimm_xpline);
  wear(xpline >> block_bits_);
  Cost cost = write_;
  if (partial) cost.bank += read_.bank;
  return start(xpline, std::max(context_.now(), stalled_until_), cost) + cost.bank;
}

Time Media::start(std::uint64_t xpline, Time time, const Cost& cost) {
  const std::uint64_t block = xpline >> block_bits_;
  const Time powered = power_.book(time - context_.parameters.media_power_window, cost.power);
  const Time issued = channels_.book(std::max(time, powered), cost.channels);
  // The AIT scatters blocks over the media; within one, XPLines take the banks in turn.
  const auto turn = static_cast<std::uint32_t>(scramble(block) + xpline);
  Resource& bank = banks_[turn % bank_count_];
  return bank.book(std::max(ait_.translate(block, time), issued), cost.bank);
}

void Media::wear(std::uint64_t block) {
  Wear& wear = wear_[block % wear_count_];
  if (wear.block != block) wear = {block, 0};
  if (++wear.writes < context_.parameters.wear_threshold) return;
  wear.writes = 0;
  ++stalls_;
  stalled_until_ = std::max(context_.now(), stalled_until_) + context_.parameters.wear_stall;
}

void Media::report(Report& report) const {
  const std::uint64_t bytes = context_.parameters.dimm_xpline;
  report.total("media.read_bytes", "B", "Read from the media for reads", reads_ * bytes);
  report.total("media.write_bytes", "B", "Written to the media", writes_ * bytes);
  report.total("media.merge_bytes", "B", "Read from the media for partial writes", merges_ * bytes);
  report.average("media.power_utilisation", "ratio", "Share of a DIMM's media power in use",
                 power_.busy(report.now()));
  report.average("media.waiting_reads", "count", "Reads that wait for a DIMM's AIT, power or banks",
                 read_wait_);
  report.average("media.channel_utilisation", "ratio",
                 "Share of time for which a DIMM's media channels are busy",
                 channels_.busy(report.now()));
  Time busy = 0;
  for (const Resource& bank : banks_) busy += bank.busy(report.now());
  report.average("media.bank_utilisation", "ratio", "Share of a DIMM's banks that are busy",
                 busy / static_cast<Time>(banks_.size()));
  report.total("wear.stalls", "count", "Blocks moved for wear levelling", stalls_);
  report.average("wear.utilisation", "ratio", "Share of time in which a DIMM moves blocks",
                 static_cast<Time>(stalls_) * context_.parameters.wear_stall);
  ait_.report(report);
}

}  // namespace xpsim
