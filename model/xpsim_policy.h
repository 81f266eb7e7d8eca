// All that the author of a policy includes. A policy is one decision of the hardware: what to
// evict, which request to serve next, where an address lives, what to prefetch, or which page to
// move.
//
// Derive a class from one of the interfaces below, and name it with XPSIM_POLICY. Each part
// that uses it gets an object of its own. Several simulations run at once, so keep all state in
// that object, and take random numbers from Setup::random alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "xpsim.h"

namespace xpsim {

// ---- Random numbers ----

constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

/// Spreads every bit of the value over the result.
constexpr std::uint64_t scramble(std::uint64_t value) {
  value = (value ^ (value >> 30)) * 0xBF58476D1CE4E5B9;
  value = (value ^ (value >> 27)) * 0x94D049BB133111EB;
  return value ^ (value >> 31);
}

/// Maps evenly spread 64-bit values onto [0, bound) without a division.
inline std::uint64_t scale(std::uint64_t value, std::uint64_t bound) {
  return static_cast<std::uint64_t>((static_cast<__uint128_t>(value) * bound) >> 64);
}

/// A seeded stream (SplitMix64). The standard library's distributions differ between
/// implementations, and a seed must give the same result everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(scramble(seed)) {}

  std::uint64_t next() { return scramble(state_ += kGoldenRatio); }
  std::uint64_t below(std::uint64_t bound) { return scale(next(), bound); }
  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }

 private:
  std::uint64_t state_;
};

// ---- What a policy is built from ----

/// A value that users change with `--set KEY=VALUE`. A key is lower-case words joined by dots.
struct Parameter {
  enum class Kind : std::uint8_t { kCount, kSize, kTime, kReal, kFlag, kChoice, kWeights };

  std::string key;
  Kind kind;
  double default_value;  ///< Sizes are in bytes, times in ns, and a flag is 0 or 1.
  double minimum;
  double maximum;
  std::string meaning;
  std::string origin = "assumed";  ///< Or datasheet, published or fitted.
};

/// The size of the hardware that a policy decides for.
struct Geometry {
  int dimms = 0;              ///< DIMMs that share the address range.
  std::uint64_t xplines = 0;  ///< XPLines on each of them.
  int xpline_lines = 0;       ///< 64 B lines in an XPLine.
  int entries = 0;            ///< For a Replacement, the entries of its buffer.
};

/// A policy's constructor may take this. To use it later, keep a copy and not a reference.
struct Setup : Geometry {
  /// This object's own stream, which lives as long as the policy.
  Random& random;
  const std::map<std::string, double>& values;

  /// The value of one of the policy's own parameters, in its declared unit.
  [[nodiscard]] double get(const std::string& key) const {
    const auto found = values.find(key);
    if (found == values.end()) throw Error("it does not declare the parameter '" + key + "'");
    return found->second;
  }
};

class Policy {
 public:
  enum class Kind : std::uint8_t {
    kReplacement,
    kScheduler,
    kMapping,
    kPrefetcher,
    kMediaScheduler,
    kTiering
  };
  virtual ~Policy() = default;
};

// ---- What to evict: dimm.read_policy and dimm.write_policy ----

struct BufferEntry {
  std::uint64_t xpline = 0;
  /// A bit for each line that is yet to be read (read buffer) or written back (write buffer).
  std::uint64_t lines = 0;
  /// When the XPLine's data has come from the media (read buffer; it may be later than now, and is
  /// a guess until the media begins), or when its first line was written (write buffer).
  Time ready_at = 0;
  Time used_at = 0;      ///< The last read or write.
  bool leaving = false;  ///< It is on its way to the media, and cannot be chosen.
};

/// A DIMM's read or write buffer, at the moment when a new XPLine needs an entry.
struct Buffer {
  const std::vector<BufferEntry>& entries;
  /// The numbers of the entries that are not leaving: at least one, in no order.
  const std::vector<int>& candidates;
  /// Those of them that hold no line, and so cost nothing to take.
  const std::vector<int>& unused;
  Time now;
};

class Replacement : public Policy {
 public:
  static constexpr Kind kKind = Kind::kReplacement;

  /// Returns one of `buffer.candidates`. If the write buffer has to write that entry back first,
  /// it asks again meanwhile, until it gets an unused entry or `dimm.write_queue` are leaving.
  virtual int victim(const Buffer& buffer) = 0;
  /// The entry has begun to hold an XPLine.
  virtual void insert(int /*entry*/) {}
  /// A further line of the entry was read or written.
  virtual void touch(int /*entry*/) {}
};

// ---- Which write enters the write pending queue (WPQ) next: controller.scheduler ----

struct WaitingWrite {
  int dimm = 0;
  std::uint64_t xpline = 0;  ///< Counted on that DIMM.
  int line = 0;              ///< Within the XPLine.
  std::uint32_t source = 0;  ///< The core or stream that sent it.
  Time sent_at = 0;
};

/// The writes that wait at one controller, the oldest first. There is at least one.
class WriteQueue {
 public:
  virtual ~WriteQueue() = default;
  [[nodiscard]] virtual std::size_t size() const = 0;
  virtual WaitingWrite operator[](std::size_t place) const = 0;
  /// Whether the WPQ of that write's DIMM has a free entry.
  [[nodiscard]] virtual bool has_room(std::size_t place) const = 0;
  /// Lets two writes change places, for this and later decisions.
  virtual void swap(std::size_t one, std::size_t other) = 0;
  [[nodiscard]] virtual Time now() const = 0;
  /// How many reads wait at this controller.
  [[nodiscard]] virtual std::size_t reads() const { return 0; }
};

class Scheduler : public Policy {
 public:
  static constexpr Kind kKind = Kind::kScheduler;
  static constexpr std::size_t kWait = ~std::size_t{0};

  /// Returns the place of a write that has room, which is then admitted, or kWait. After kWait
  /// it is asked again only when a WPQ has sent a write on, a write with room has come, or a read
  /// has ended while others wait. Waiting because a write lacks room is always safe. Waiting while
  /// all WPQs are empty is an error, unless reads wait for an RPQ that is in use. A write that
  /// finds room and no request waiting is admitted without asking.
  virtual std::size_t pick(WriteQueue& waiting) = 0;
  /// Whether reads have to wait for these writes. It is asked for each read that has room, which
  /// goes on if the answer is false.
  virtual bool holds_reads(const WriteQueue& /*waiting*/) { return false; }
};

// ---- Whether a DIMM's media reads or writes next: media.scheduler ----

/// What waits for the media of one DIMM. There is at least one read and one write.
struct MediaQueues {
  struct Queue {
    std::size_t size;
    Time oldest;  ///< When its first access arrived.
  };

  Queue reads;
  Queue writes;
  bool writing;  ///< Whether the last access was a write.
  int in_a_row;  ///< How many of that kind have followed each other.
  Time now;
};

class MediaScheduler : public Policy {
 public:
  static constexpr Kind kKind = Kind::kMediaScheduler;

  /// True serves the oldest write, and false the oldest read.
  virtual bool writes_next(const MediaQueues& waiting) = 0;
};

// ---- Where an address lives: pmem.mapping ----

/// Addresses are cut into blocks of `pmem.interleave` bytes. A stripe is as many consecutive
/// blocks as there are DIMMs.
class Mapping : public Policy {
 public:
  static constexpr Kind kKind = Kind::kMapping;

  /// The DIMM of the block at that position in that stripe. It must always be the same, and each
  /// position of a stripe must get another DIMM.
  [[nodiscard]] virtual int dimm(std::uint64_t stripe, int position) const = 0;
};

// ---- What a DIMM reads ahead: dimm.prefetcher ----

struct DimmRead {
  std::uint64_t xpline = 0;  ///< Counted on this DIMM.
  int line = 0;              ///< Within the XPLine.
  bool hit = false;          ///< The read buffer had the line.
  bool first = false;        ///< No other line has been read since the XPLine was fetched.
  Time time = 0;
};

class DimmPrefetcher : public Policy {
 public:
  static constexpr Kind kKind = Kind::kPrefetcher;

  /// Sees each read that reaches the read buffer, and appends the XPLines to fetch into it. They
  /// must be below Geometry::xplines. Those that the buffer has already are skipped.
  virtual void observe(const DimmRead& read, std::vector<std::uint64_t>& wanted) = 0;
};

// ---- Which pages move between DRAM and the slow tier: tiering.policy ----

/// The operating system learns which pages of the slow tier are used by unmapping them in turn.
struct PageScan {
  std::uint64_t bytes = 0;  ///< Unmapped in each period. With 0, no page ever moves.
  Time period = 0;
};

/// The first access to a 4 KiB page after the scan has unmapped it.
struct HintFault {
  std::uint64_t page = 0;
  Time latency = 0;  ///< Since it was unmapped.
  Time now = 0;
  /// A sampled run shows the policy only some of the pages. Each then stands for this many.
  double pages = 1;
};

struct ResidentPage {
  std::uint64_t page = 0;
  Time idle = 0;  ///< Since its last access.
};

class TieringPolicy : public Policy {
 public:
  static constexpr Kind kKind = Kind::kTiering;

  /// Is asked once.
  [[nodiscard]] virtual PageScan scan() const = 0;
  /// Whether the page moves to DRAM.
  virtual bool promotes(const HintFault& fault) = 0;
  /// Returns the place of the page that leaves DRAM for it, among some that are drawn at random.
  virtual std::size_t victim(const std::vector<ResidentPage>& candidates) = 0;
};

// ---- Registration ----

struct PolicyType {
  std::string name;
  Policy::Kind kind;
  std::string meaning;
  std::vector<Parameter> parameters;
  std::unique_ptr<Policy> (*make)(const Setup& setup);
};

template <typename Class>
PolicyType policy_type(std::string name, std::string meaning, std::vector<Parameter> own = {}) {
  constexpr bool kTakesSetup = std::is_constructible_v<Class, const Setup&>;
  static_assert(!std::is_abstract_v<Class>,
                "the policy lacks a method of its interface, or has it with other arguments or "
                "without const; mark yours `override` to see which");
  static_assert(kTakesSetup || std::is_default_constructible_v<Class>,
                "the policy needs a public constructor that takes a const Setup&, or nothing");
  const auto make = []([[maybe_unused]] const Setup& setup) -> std::unique_ptr<Policy> {
    if constexpr (kTakesSetup) {
      return std::make_unique<Class>(setup);
    } else {
      return std::make_unique<Class>();
    }
  };
  return {std::move(name), Class::kKind, std::move(meaning), std::move(own), make};
}

/// Notes a policy before any other code of its library or plugin runs. It is described only when
/// it is first asked for, so that the description may use that code's constants. The class is
/// hidden so that the loader does not merge a plugin's list with its host's.
struct [[gnu::visibility("hidden")]] Registration {
  using Describe = PolicyType (*)();

  explicit Registration(Describe describe) { noted().push_back(describe); }

  static const std::vector<PolicyType>& types() {
    static const std::vector<PolicyType> described = [] {
      std::vector<PolicyType> all;
      all.reserve(noted().size());
      for (const Describe describe : noted()) all.push_back(describe());
      return all;
    }();
    return described;
  }

 private:
  static std::vector<Describe>& noted() {
    static std::vector<Describe> all;
    return all;
  }
};

/// How xpsim finds a plugin's policies. The number changes with the layout of these classes.
extern "C" [[gnu::used, gnu::visibility("default")]] inline const void* xpsim_policies_2() {
  return &Registration::types();
}

}  // namespace xpsim

/// XPSIM_POLICY(Class, "name", "What it does.", {parameters}), after the class. The name is
/// lower-case words joined by hyphens, and the parameters may be left out.
#define XPSIM_POLICY(Class, ...)                                                               \
  [[gnu::init_priority(1000)]] static const ::xpsim::Registration XPSIM_NUMBERED(__COUNTER__)( \
      [] { return ::xpsim::policy_type<Class>(__VA_ARGS__); })
#define XPSIM_NUMBERED(number) XPSIM_PASTE(kXpsimPolicy, number)
#define XPSIM_PASTE(first, second) first##second
