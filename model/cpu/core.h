// What the hardware threads of a core share: the TLB, L1 and L2, the fill buffers, the prefetcher,
// and the core's credits as a source of the memory system.
//
// A line enters the cache when it is asked for. Until its data is there it is also a fill, for
// which this core's accesses wait; another core would see a hit too early.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "cpu/cache.h"
#include "cpu/cluster.h"
#include "cpu/prefetcher.h"
#include "cpu/tlb.h"
#include "kernel/direct_map.h"
#include "kernel/pool.h"
#include "kernel/report.h"
#include "kernel/resource.h"
#include "kernel/ring.h"
#include "kernel/tag_index.h"
#include "system/memory_system.h"

namespace xpsim {

struct Waiter;

/// A hardware thread, as far as its core needs to know it.
class Sibling {
 public:
  virtual ~Sibling() = default;
  /// The line that this load waited for has come.
  virtual void receive(Waiter& waiter) = 0;
  virtual void write_is_durable() = 0;
  virtual void commit_stores() = 0;
  /// Makes all the progress that is possible now.
  virtual void run() = 0;
};

/// A load that waits for a fill.
struct Waiter {
  Sibling* thread = nullptr;
  Waiter* next = nullptr;
};

class Core final : public Cluster::Member {
 public:
  /// Instead of a time: the line is on its way.
  static constexpr Time kPending = -1;

  /// What a non-temporal store or a flush did.
  enum class Posted : std::uint8_t { kMustWait, kWrite, kWriteBack };

  /// As much of an access as matters without timing.
  struct Touch {
    Touch() = default;
    Touch(const Access& access, bool caches)
        : first(access.address / kLineBytes),
          last((access.address + access.size - 1) / kLineBytes),
          op(access.op),
          caches(caches) {}

    Line first = 0;
    Line last = 0;
    Op op = Op::kLoad;
    bool caches = false;  ///< If not, it only reaches the memory.
  };

  Core(MemorySystem::Impl& memory, const Scope& scope, Cache& cache, std::uint32_t source,
       int socket, Seed seed);

  [[nodiscard]] const CpuParameters& parameters() const { return parameters_; }

  /// Instructions in a nanosecond.
  [[nodiscard]] double rate() const { return rate_; }
  void set_rate(double rate) { rate_ = rate; }
  Tlb& tlb() { return tlb_; }

  void join(Cluster& cluster) { cluster_ = &cluster; }
  /// Null if it has a way to the memory of its own.
  [[nodiscard]] Cluster* cluster() const { return cluster_; }

  void attach(Sibling& thread) { threads_.push_back(&thread); }
  [[nodiscard]] int thread_count() const { return static_cast<int>(threads_.size()); }
  /// A thread that sleeps leaves its share of the core to the others.
  void add_sleepers(int count) { sleepers_ += count; }
  [[nodiscard]] int sharers() const { return std::max(1, thread_count() - sleepers_); }

  /// A miss needs a fill buffer, and a place for the line that it evicts.
  [[nodiscard]] bool can_miss() const { return has_fill_buffer() && can_fetch(); }
  /// A few loads may miss without a fill buffer.
  [[nodiscard]] bool can_load() const {
    return (has_fill_buffer() || extra_loads_ < parameters_.extra_loads) && can_fetch();
  }

  /// When a load has its data, or kPending, and then the waiter's thread hears. Needs can_load().
  /// The caller adds the time by which it asks `early`; a wait within that time costs nothing.
  Time load(Line line, Waiter& waiter, Time early);
  /// Starts to fetch a line for a later store, unless it is there. False if that has to wait.
  bool prepare_store(Line line);
  /// False if the store has to wait.
  bool store(Line line);

  /// These tell the thread when the write that they start is durable.
  Posted store_non_temporal(Line line, int thread);
  Posted flush(Line line, bool keep, int thread);

  [[gnu::always_inline]] void expect(Line line) const {
    if (!cache_.used()) return;
    cache_.expect(line);
    __builtin_prefetch(&l2_[direct_map(line, l2_lines_)]);
  }
  [[gnu::always_inline]] void expect(const Touch& touch) const {
    for (Line line = touch.first; touch.caches && line <= touch.last; ++line) cache_.expect(line);
  }
  void complete(const Request& request) override;

  /// Has the effect of the access on caches and memory, and takes no time. Returns its misses.
  int warm(const Touch& touch);
  /// How many prefetches are wasted depends on timing. The timed accesses between these two calls
  /// are a lesson: accesses without timing then waste as many, and before any lesson none.
  void begin_lesson() { prefetcher_.reset_tally(); }
  /// Returns how many more lines were wasted than the lesson before would have led to expect.
  double end_lesson();

  void list_travelling(std::vector<Address>& into) const;
  void report(Report& report) const;

 private:
  struct Fill {
    Waiter* waiters = nullptr;
    Time started_at = 0;
    bool demanded = false;  ///< It has a fill buffer; a prefetch has none.
    int flusher = kNobody;  ///< The thread whose flush this read serves. It then brings no line.
    Time lingers = 0;       ///< It keeps its fill buffer for this long after its data has come.
    bool extra = false;     ///< It is demanded by a load that found no fill buffer.
  };
  static constexpr int kNobody = -1;

  /// The end of a write or flush for which the shared cache answers: the flush of a clean line, or
  /// under eADR of any line, wherever that waits afterwards.
  struct SafeWrite final : Event {
    void fire() override { core->make_safe(*this); }

    Core* core = nullptr;
    int thread = 0;
  };

  /// A miss gives up its fill buffer, which an eviction or a page walk has used too.
  struct Lingering final : Event {
    void fire() override { core->release(*this); }

    Core* core = nullptr;
  };

  [[nodiscard]] bool can_fetch() const { return victims_.empty() && !free_fills_.empty(); }
  [[nodiscard]] bool has_fill_buffer() const {
    return fill_buffers_.value() < parameters_.fill_buffers;
  }
  Line& l1_way(Line line) { return l1_[line & (l1_.size() - 1)]; }
  std::uint32_t& l2_way(Line line) { return l2_[direct_map(line, l2_lines_)]; }
  /// Never 0, which is an empty way.
  static std::uint32_t l2_tag(Line line) { return static_cast<std::uint32_t>(scramble(line)) | 1U; }
  /// Puts the line into L2, and tells whether it was there.
  bool enter_l2(Line line) { return std::exchange(l2_way(line), l2_tag(line)) == l2_tag(line); }
  /// Leaves the line clean, or absent from this core's caches and the shared one. Tells how it was.
  Cache::State flush_caches(Line line, bool keep);

  /// The fill that brings the line, or kAbsent if it is in the cache.
  int demand(Line line, bool store);
  /// The same for a line without a fill.
  int look_up(Line line);
  /// Whether the memory that holds `line` reaches as far as `ahead`.
  bool exists(Line ahead, Line line);
  /// False if it is dropped.
  bool prefetch(Line line);
  /// Prefetches for one line of an access without timing. Returns the lines that enter the cache.
  int warm_ahead(Line line, const Touch& touch);
  void read(Line line, int fill);
  Posted write(Line line, Command command, std::uint64_t tag);
  Posted look_for_copies(Line line, int thread);
  void settle_in_cache(int thread, Time after);
  void make_safe(SafeWrite& write);
  void release(Lingering& buffer);
  void evict_victims();
  void run_threads();
  void each_thread(void (Sibling::*act)());
  [[nodiscard]] Request request(Line line, Command command, std::uint64_t tag) const;

  MemorySystem::Impl& memory_;
  Context& context_;
  CpuParameters parameters_;
  CacheParameters caches_;
  Random random_;
  Cache& cache_;
  Cluster* cluster_ = nullptr;
  std::uint32_t source_;
  std::uint8_t socket_;
  std::vector<Sibling*> threads_;
  std::size_t first_thread_ = 0;
  int sleepers_ = 0;

  double rate_ = 1;
  Tlb tlb_;
  std::vector<Line> l1_;
  /// Which lines of the socket's cache are in this core's L2. It decides only how long a hit takes.
  std::vector<std::uint32_t> l2_;
  Divisor l2_lines_;
  bool l2_hit_ = false;  ///< Of the last line that was looked up.
  Resource cache_port_;
  Prefetcher prefetcher_;
  std::vector<Fill> fills_;
  std::vector<int> free_fills_;
  TagIndex fill_index_;
  Time recent_latency_ = 0;
  Ring<Line> victims_;
  Pool<SafeWrite> safe_writes_;
  Pool<Lingering> lingering_;
  int extra_loads_ = 0;

  Level fill_buffers_;
  std::uint64_t hits_ = 0;
  std::uint64_t misses_ = 0;
  std::uint64_t prefetches_ = 0;
  std::uint64_t evictions_ = 0;

  Prefetcher::Tally lesson_;  ///< The prefetcher's counts in the last lesson.
};

}  // namespace xpsim
