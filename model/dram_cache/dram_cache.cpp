#include "dram_cache/dram_cache.h"

#include <algorithm>
#include <string>

#include "dram_cache/direct_tags.h"
#include "dram_cache/set_tags.h"

namespace xpsim {
namespace {

std::uint64_t way_bytes(const DramCacheParameters& parameters, const Tier& dram) {
  const std::uint64_t unit = std::max(parameters.line, kPageBytes);
  return dram.capacity() / parameters.ways / unit * unit;
}

/// To a policy, the cache's lines are XPLines, and a set is a buffer.
Geometry seen_by_policies(const DramCacheParameters& parameters, const Tier& media) {
  return {1, media.capacity() / parameters.line, static_cast<int>(parameters.line / kLineBytes),
          parameters.ways};
}

}  // namespace

DramCache::DramCache(Context& context, const DramCacheParameters& parameters, Tier& dram,
                     Tier& media, const InDevice& place, Seed seed)
    : Tier(media.capacity() / parameters.line * parameters.line,
           place.battery && media.persistent()),
      context_(context),
      parameters_(parameters),
      dram_(dram),
      media_(media),
      period_(way_bytes(parameters, dram)),
      reads_with_tag_(parameters.tags_in_dram && parameters.ways == 1),
      as_memory_mode_(!place.locate && is_memory_modes(parameters)),
      prefetcher_(parameters.prefetcher, seen_by_policies(parameters, media),
                  seed.of("prefetcher")),
      fetches_(parameters.trackers),
      trackers_(parameters.trackers) {
  const CacheShape shape{parameters.line, parameters.ways, period_,
                         capacity(),      place.devices,   place.locate};
  if (parameters.ways == 1) {
    tags_ = std::make_unique<DirectTags>(shape);
  } else {
    tags_ = std::make_unique<SetTags>(shape, parameters.policy, seen_by_policies(parameters, media),
                                      seed);
  }
}

void DramCache::access(Packet& packet) {
  relay_.with_credit(trackers_, relay_.open(packet), &DramCache::read_tag);
}

void DramCache::read_tag(Job& job) {
  if (!job.is_read()) answer(job);
  if (!parameters_.tags_in_dram) return compare(job);
  relay_.ask(dram_, Command::kRead, frame_of(job), job, &DramCache::compare);
}

void DramCache::compare(Job& job) {
  const Tags::Outcome outcome = tags_->use(job.request, false, context_.now());
  const std::uint64_t line = job.request.address / parameters_.line;
  job.way = outcome.way;
  ++(outcome.hit ? hits_ : misses_);
  prefetch_hits_ += outcome.first_use ? 1 : 0;
  if (!outcome.hit) {
    conflicts_ += outcome.replaces ? 1 : 0;
    replace(job, outcome);
  } else if (fetches_.has(line)) {
    ++late_hits_;
    fetches_.wait_for(line, relay_.wait_for_call(job, &DramCache::use_dram));
  } else if (job.is_read() && reads_with_tag_) {
    answer(job);
  } else {
    use_dram(job);
  }
  if (!as_memory_mode_) prefetch(job.request, outcome);
}

void DramCache::use_dram(Job& job) {
  if (job.is_read())
    return relay_.ask(dram_, Command::kRead, frame_of(job), job, &DramCache::answer);
  relay_.ask(dram_, Command::kWriteBack, frame_of(job), job, nullptr);
}

void DramCache::answer(Job& job) {
  if (job.packet != nullptr) relay_.answer(job, context_.now());
}

void DramCache::replace(Job& job, const Tags::Outcome& outcome) {
  const std::uint64_t line = job.request.address / parameters_.line;
  if (fetches_.has(line)) {
    // It was replaced before it had even arrived.
    fetches_.wait_for(line, relay_.wait_for_call(job, &DramCache::use_dram));
  } else {
    const std::uint64_t pieces = parameters_.line / std::min(parameters_.line, media_.grain());
    if (!as_memory_mode_) fetches_.start(line, pieces);
    move_line(media_, Command::kRead, job.request.address, job, &DramCache::fill);
  }
  if (!outcome.dirty_victim) return;
  ++write_backs_;
  if (!reads_with_tag_ || parameters_.line > kLineBytes) {
    move_line(dram_, Command::kRead, frame_of(job), job, nullptr);
  }
  move_line(media_, Command::kWriteBack, *outcome.dirty_victim, job, nullptr);
}

void DramCache::fill(Job& job) {
  const std::uint64_t line = job.request.address / parameters_.line;
  if (!as_memory_mode_ && !fetches_.take_piece(line, context_.events)) return;
  ++fills_;
  answer(job);
  move_line(dram_, Command::kWriteBack, frame_of(job), job, nullptr);
}

void DramCache::move_line(Tier& tier, Command command, std::uint64_t address, Job& job,
                          Relay<DramCache>::Step step) {
  const std::uint64_t first = address - address % parameters_.line;
  for (std::uint64_t offset = 0; offset < parameters_.line; offset += tier.grain()) {
    relay_.ask(tier, command, first + offset, job, step);
  }
}

void DramCache::prefetch(const Request& demand, const Tags::Outcome& outcome) {
  const std::uint64_t lines = capacity() / parameters_.line;
  const DimmRead read{demand.address / parameters_.line,
                      static_cast<int>(demand.address % parameters_.line / kLineBytes), outcome.hit,
                      !outcome.hit || outcome.first_use, context_.now()};
  prefetcher_.ask(&DimmPrefetcher::observe, read, wanted_);
  for (const std::uint64_t line : wanted_) {
    if (line >= lines) {
      prefetcher_.reject("wants line " + std::to_string(line) + "; expected less than " +
                         std::to_string(lines) + ", which is setup.xplines");
    }
    if (!trackers_.available()) continue;
    Request request = demand;
    request.address = line * parameters_.line;
    request.command = Command::kRead;
    relay_.with_credit(trackers_, relay_.open(request), &DramCache::start_prefetch);
  }
  wanted_.clear();
}

void DramCache::start_prefetch(Job& job) {
  const Tags::Outcome outcome = tags_->use(job.request, true, context_.now());
  if (outcome.hit) return;
  ++prefetches_;
  job.way = outcome.way;
  replace(job, outcome);
}

Time DramCache::idle_latency(const Request& request) const {
  const Time once = dram_.idle_latency(request);
  const bool twice =
      request.command == Command::kRead && parameters_.tags_in_dram && !reads_with_tag_;
  return twice ? 2 * once - context_.round_trip(Command::kRead) : once;
}

void DramCache::report(Report& report) const {
  report.total("dram_cache.hits", "count", "Accesses that find their line in DRAM", hits_);
  report.total("dram_cache.late_hits", "count", "Those of them that wait for it to arrive",
               late_hits_);
  report.total("dram_cache.misses", "count", "Accesses that fetch their line from the media",
               misses_);
  report.total("dram_cache.conflict_misses", "count", "Misses that replace another line",
               conflicts_);
  report.total("dram_cache.fills", "count", "Lines copied from the media to DRAM", fills_);
  report.total("dram_cache.write_backs", "count", "Dirty lines copied from DRAM to the media",
               write_backs_);
  report.total("dram_cache.prefetches", "count", "Lines that the cache reads ahead", prefetches_);
  report.total("dram_cache.prefetch_hits", "count", "Those of them that an access then uses",
               prefetch_hits_);
  report.total("dram_cache.forgotten", "count", "Groups of sets whose tags the simulator dropped",
               tags_->forgotten());
  report.total("dram_cache.guesses", "count", "Accesses to those sets, whose outcome is a guess",
               tags_->guesses());
  report.average("dram_cache.tracker_utilisation", "ratio", "Share of the cache's trackers in use",
                 trackers_.busy(report.now()));
  report.average("dram_cache.in_progress", "count", "Requests that hold one of them",
                 trackers_.used.integral(report.now()));
  trackers_.report("the DRAM cache's trackers", report);

  // The data's energy is the DRAM's, and so is that of tags that are stored with it.
  const auto look_ups = static_cast<double>(parameters_.tags_in_dram ? 0 : hits_ + misses_);
  report.start_memory(hits_ + misses_);
  report.energy("dram_cache", "Spent on looking up tags", look_ups * parameters_.tag_energy);
  report.buffer("dram_cache", "Data that the DRAM cache can hold", period_ * parameters_.ways);
}

}  // namespace xpsim
