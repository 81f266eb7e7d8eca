#include "cpu/core.h"

#include <algorithm>

namespace xpsim {
namespace {

/// The tag of a write that no thread waits for.
constexpr std::uint64_t kEviction = ~std::uint64_t{0};
/// The same for one that may hold a fill buffer.
constexpr std::uint64_t kSafeFlush = kEviction - 1;
/// How far ahead of the prefetcher the simulator gets ready for a line; see Cache::expect().
constexpr Line kExpectedLines = 8;

}  // namespace

Core::Core(MemorySystem::Impl& memory, const Scope& scope, Cache& cache, std::uint32_t source,
           int socket, Seed seed)
    : memory_(memory),
      context_(memory.context()),
      parameters_(scope),
      caches_(scope),
      random_(seed.stream()),
      cache_(cache),
      source_(source),
      socket_(static_cast<std::uint8_t>(socket)),
      tlb_(TlbParameters(scope), seed.of("tlb")),
      l1_(caches_.l1_size / kLineBytes, kNoLine),
      l2_(caches_.l2_size / kLineBytes),
      l2_lines_(l2_.size()),
      prefetcher_(PrefetchParameters(scope)),
      fills_(SourceParameters(scope).read_credits),
      fill_index_(static_cast<int>(fills_.size())) {
  for (int fill = static_cast<int>(fills_.size()); fill-- > 0;) free_fills_.push_back(fill);
}

Time Core::load(Line line, Waiter& waiter, Time early) {
  const bool in_l1 = l1_way(line) == line;
  const int fill = demand(line, false);
  if (fill != TagIndex::kAbsent) {
    waiter.next = std::exchange(fills_[fill].waiters, &waiter);
    return kPending;
  }
  if (in_l1) return context_.now() + caches_.l1_latency;
  // A hit holds a fill buffer too, which bounds the rate of hits.
  const Time latency = l2_hit_ ? caches_.l2_latency : caches_.latency;
  const Time start = cache_port_.book(context_.now(), latency / parameters_.fill_buffers);
  return std::max(context_.now(), start - early) + latency;
}

bool Core::prepare_store(Line line) {
  if (!can_miss()) return false;
  demand(line, true);
  return true;
}

bool Core::store(Line line) {
  if (fill_index_.find(line) != TagIndex::kAbsent) return false;
  if (l1_way(line) != line && (!can_miss() || demand(line, true) != TagIndex::kAbsent)) {
    return false;
  }
  // The shared cache may have evicted a line that the L1 still has, so this can evict another.
  const Line victim = cache_.use(line, true).victim;
  if (victim != kNoLine) victims_.push(victim);
  evict_victims();
  return true;
}

int Core::demand(Line line, bool store) {
  int fill = fill_index_.find(line);
  if (std::exchange(l1_way(line), line) == line) return fill;
  l2_hit_ = enter_l2(line);
  if (fill == TagIndex::kAbsent) fill = look_up(line);
  ++(fill == TagIndex::kAbsent ? hits_ : misses_);
  if (fill != TagIndex::kAbsent && !std::exchange(fills_[fill].demanded, true)) {
    fills_[fill].lingers += tlb_.claim_buffer_time();
    fills_[fill].extra = !has_fill_buffer();
    if (fills_[fill].extra) {
      ++extra_loads_;
    } else {
      fill_buffers_.raise(context_.now());
    }
  }
  if (parameters_.prefetcher) {
    prefetcher_.observe(
        line, store, [this, line](Line ahead) { return !exists(ahead, line) || prefetch(ahead); });
  }
  return fill;
}

[[gnu::flatten, gnu::noinline]] int Core::look_up(Line line) {
  const Cache::Lookup lookup = cache_.use(line, false);
  if (lookup.hit) return TagIndex::kAbsent;
  const int fill = free_fills_.back();
  free_fills_.pop_back();
  fills_[fill] = {nullptr, context_.now(), false};
  fill_index_.insert(fill, line);
  read(line, fill);
  if (lookup.victim != kNoLine) {
    fills_[fill].lingers = caches_.eviction;
    victims_.push(lookup.victim);
    evict_victims();
  }
  return fill;
}

bool Core::exists(Line ahead, Line line) {
  if (ahead * kLineBytes / kPageBytes == line * kLineBytes / kPageBytes) return true;
  const Request known = request(line, Command::kRead, 0);
  return known.address + (ahead - line) * kLineBytes < memory_.tier_of(known).capacity();
}

void Core::read(Line line, int fill) {
  if (cluster_ != nullptr) return cluster_->read(request(line, Command::kRead, fill));
  memory_.send(request(line, Command::kRead, fill));
}

bool Core::prefetch(Line line) {
  const auto reads = static_cast<int>(fills_.size() - free_fills_.size());
  if (prefetcher_.holds_back(reads, recent_latency_) || free_fills_.empty() || !victims_.empty()) {
    return false;
  }
  expect(line + kExpectedLines);
  enter_l2(line);
  if (fill_index_.find(line) == TagIndex::kAbsent && look_up(line) != TagIndex::kAbsent) {
    ++prefetches_;
  }
  return true;
}

Cache::State Core::flush_caches(Line line, bool keep) {
  const Cache::State state = cache_.flush(line, keep);
  if (keep) return state;
  if (l1_way(line) == line) l1_way(line) = kNoLine;
  if (state != Cache::State::kAbsent && l2_way(line) == l2_tag(line)) l2_way(line) = 0;
  return state;
}

Core::Posted Core::store_non_temporal(Line line, int thread) {
  if (!has_fill_buffer() || !memory_.has_credit(source_, Command::kWrite) ||
      !memory_.has_credit(source_, Command::kWriteBack)) {
    return Posted::kMustWait;
  }
  // A core that has the line need not ask for its ownership.
  const bool owned = flush_caches(line, false) != Cache::State::kAbsent;
  return write(line, owned ? Command::kWriteBack : Command::kWrite, thread);
}

Core::Posted Core::flush(Line line, bool keep, int thread) {
  if (!has_fill_buffer() || !memory_.has_credit(source_, Command::kWriteBack))
    return Posted::kMustWait;
  const Cache::State state = flush_caches(line, keep);
  if (state == Cache::State::kDirty) {
    if (!parameters_.eadr) return write(line, Command::kWriteBack, thread);
    settle_in_cache(thread,
                    context_.round_trip(Command::kWriteBack) + context_.meshes[socket_].wait());
    return write(line, Command::kWriteBack, kSafeFlush);
  }
  if (state == Cache::State::kAbsent && parameters_.flush_reads)
    return look_for_copies(line, thread);
  // The line's slice of the shared cache hears of the flush, asks the core for its copy, and
  // answers.
  settle_in_cache(thread, 2 * caches_.latency);
  return Posted::kWriteBack;
}

// The other socket may have the line, and only the directory in the memory knows.
Core::Posted Core::look_for_copies(Line line, int thread) {
  if (free_fills_.empty()) return Posted::kMustWait;
  const int fill = free_fills_.back();
  free_fills_.pop_back();
  fills_[fill] = {nullptr, context_.now(), true, thread};
  fill_buffers_.raise(context_.now());
  read(line, fill);
  return Posted::kWriteBack;
}

Core::Posted Core::write(Line line, Command command, std::uint64_t tag) {
  if (parameters_.writes_hold_buffers) fill_buffers_.raise(context_.now());
  memory_.send(request(line, command, tag));
  return command == Command::kWrite ? Posted::kWrite : Posted::kWriteBack;
}

void Core::settle_in_cache(int thread, Time after) {
  SafeWrite& safe = safe_writes_.take();
  safe.core = this;
  safe.thread = thread;
  context_.events.schedule(safe, context_.now() + after);
}

void Core::make_safe(SafeWrite& write) {
  Sibling& thread = *threads_[write.thread];
  safe_writes_.give_back(write);
  thread.write_is_durable();
  thread.run();
}

void Core::release(Lingering& buffer) {
  lingering_.give_back(buffer);
  fill_buffers_.lower(context_.now());
  run_threads();
}

void Core::evict_victims() {
  while (!victims_.empty() && memory_.has_credit(source_, Command::kWriteBack)) {
    ++evictions_;
    memory_.send(request(victims_.pop(), Command::kWriteBack, kEviction));
  }
}

Request Core::request(Line line, Command command, std::uint64_t tag) const {
  const Address address = line * kLineBytes;
  return {offset_of(address), tag, source_, command, memory_of(address), home_of(address), socket_};
}

void Core::complete(const Request& request) {
  const Time now = context_.now();
  if (request.command == Command::kRead) {
    const auto number = static_cast<int>(request.tag);
    const Fill& fill = fills_[number];
    recent_latency_ += (now - fill.started_at - recent_latency_) / 16;
    if (fill.extra) {
      --extra_loads_;
    } else if (fill.demanded && fill.lingers > 0) {
      Lingering& buffer = lingering_.take();
      buffer.core = this;
      context_.events.schedule(buffer, now + fill.lingers);
    } else if (fill.demanded) {
      fill_buffers_.lower(now);
    }
    for (Waiter* waiter = fill.waiters; waiter != nullptr; waiter = waiter->next) {
      waiter->thread->receive(*waiter);
    }
    if (fill.flusher != kNobody) threads_[fill.flusher]->write_is_durable();
    fill_index_.erase(number);
    free_fills_.push_back(number);
  } else {
    if (request.tag != kEviction) {
      if (parameters_.writes_hold_buffers) fill_buffers_.lower(now);
      if (request.tag != kSafeFlush) threads_[request.tag]->write_is_durable();
    }
    evict_victims();
  }
  run_threads();
}

// A random thread runs first, so that none always wins what has just become free.
void Core::run_threads() {
  if (threads_.size() > 1) {
    first_thread_ = random_.below(threads_.size());
    if (random_.uniform() < parameters_.store_priority) each_thread(&Sibling::commit_stores);
  }
  each_thread(&Sibling::run);
}

void Core::each_thread(void (Sibling::*act)()) {
  for (std::size_t turn = first_thread_; turn < threads_.size(); ++turn) (threads_[turn]->*act)();
  for (std::size_t turn = 0; turn < first_thread_; ++turn) (threads_[turn]->*act)();
}

int Core::warm(const Touch& touch) {
  const auto [first, last, op, caches] = touch;
  if (op >= Op::kSfence) return 0;
  const auto warm_memory = [this](Line line, Command command) {
    const Request warming = request(line, command, 0);
    memory_.tier_of(warming).warm(warming);
  };
  const bool cached = op == Op::kLoad || op == Op::kStore;
  int misses = 0;
  for (Line line = first; caches && line <= last; ++line) {
    if (cached) {
      enter_l2(line);
      misses += cache_.use(line, op == Op::kStore).hit ? 0 : 1;
      if (lesson_.accesses > 0) misses += warm_ahead(line, touch);
    } else {
      flush_caches(line, op == Op::kClwb && parameters_.clwb_keeps_line);
    }
  }
  if (misses > 0 || !caches || !cached)
    warm_memory(last, cached ? Command::kRead : Command::kWrite);
  return misses;
}

int Core::warm_ahead(Line line, const Touch& touch) {
  if (std::exchange(l1_way(line), line) == line) return 0;
  int misses = 0;
  prefetcher_.observe(line, touch.op == Op::kStore, [&](Line ahead) {
    if (ahead <= touch.last) return true;  // The access itself is about to bring it.
    if (prefetcher_.tally().waste_at(ahead) >= lesson_.waste_at(ahead)) return false;
    enter_l2(ahead);
    misses += cache_.use(ahead, false).hit ? 0 : 1;
    return true;
  });
  return misses;
}

double Core::end_lesson() {
  const double before = std::exchange(lesson_, prefetcher_.tally()).waste();
  return (lesson_.waste() - before) * double(lesson_.accesses);
}

void Core::list_travelling(std::vector<Address>& into) const {
  for (std::size_t index = 0; index < victims_.size(); ++index) {
    into.push_back(victims_[index] * kLineBytes);
  }
}

void Core::report(Report& report) const {
  report.total("cache.hits", "count", "L1 misses that find their line in L2 or L3", hits_);
  report.total("cache.misses", "count", "L1 misses that wait for the memory", misses_);
  report.total("tlb.misses", "count", "Accesses that wait for a page walk", tlb_.misses());
  report.total("cache.prefetches", "count", "Lines that the prefetcher reads", prefetches_);
  report.total("cache.evictions", "count", "Dirty lines that are evicted", evictions_);
  report.average("core.fill_buffer_utilisation", "ratio", "Share of a core's fill buffers in use",
                 fill_buffers_.integral(report.now()) / parameters_.fill_buffers);
  for (const auto& [command, name] :
       {std::pair{Command::kRead, "core.read_credit_utilisation"},
        {Command::kWrite, "core.write_credit_utilisation"},
        {Command::kWriteBack, "core.write_back_credit_utilisation"}}) {
    report.average(name, "ratio", "Share of those credits of a core in use",
                   memory_.credit_use(source_, command));
  }
}

}  // namespace xpsim
