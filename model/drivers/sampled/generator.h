// The endless program of one thread of a Group. It hands out long accesses in pieces, and keeps
// count of what it has handed out.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cpu/program.h"
#include "drivers/sampled/walk.h"
#include "drivers/sampled/workload.h"
#include "kernel/histogram.h"
#include "kernel/ring.h"
#include "xpsim_policy.h"

namespace xpsim {

class Generator final : public Program {
 public:
  static constexpr std::uint64_t kPieceBytes = 512;

  Generator(const Group& group, std::uint64_t thread, Stretch stretch, std::uint64_t seed);

  Fetch next(Access& access) override;
  void clock(Time time) override;

  /// Hands out an access that no thread will execute. The operation that it is in is not recorded.
  void skip(Access& access);
  /// From now on adds the times of operations to a histogram for each. Null stops that.
  void record(std::vector<Histogram>* latencies) { latencies_ = latencies; }
  /// The next access comes that much later. The operation that this holds up is not recorded.
  void pause(Time time) { pause_ = time; }

  /// See Walk::move_on().
  void move_on();

  /// Loads and stores so far, in lines.
  [[nodiscard]] std::uint64_t lines() const { return lines_; }
  /// Bytes so far, for each operation.
  [[nodiscard]] const std::vector<std::uint64_t>& bytes() const { return bytes_; }

 private:
  enum class Phase : std::uint8_t { kBegin, kData, kFlush, kFence, kEnd };

  struct StepState {
    std::optional<Walk> walk;
    std::uint64_t unfenced = 0;
  };

  /// In place of a timed operation's number.
  static constexpr std::size_t kSpoilt = ~std::size_t{0};

  void generate(Access& access);
  void choose_operation();
  /// Returns whether the operation is timed.
  bool begin_operation();
  void begin_step();
  void data(Access& access);
  void flush(Access& access);
  void advance();
  Time take_pause();
  void spoil_timing();
  void keep_pace(std::size_t operation, Time ended);
  [[nodiscard]] std::uint64_t piece(Address address, std::uint64_t most) const;

  const Group& group_;
  Random random_;
  std::vector<std::vector<StepState>> states_;
  double total_weight_ = 0;

  Phase phase_ = Phase::kBegin;
  std::size_t operation_ = 0;
  double runs_ = 0;  ///< How often the operation has run in this turn, if operations take turns.
  const Step* step_ = nullptr;
  StepState* state_ = nullptr;
  const Walk* walk_ = nullptr;
  Address address_ = 0;
  std::uint64_t done_ = 0;     ///< Bytes of the step.
  std::uint64_t flushed_ = 0;  ///< Bytes of the step.
  Time pause_ = 0;
  Time spin_ = 0;  ///< What the duty asks for before the next operation.

  std::uint64_t timed_every_;
  std::uint64_t untimed_;
  bool timed_ = false;
  bool owes_clock_ = false;  ///< The clock read that ends an operation was skipped.
  Ring<std::size_t> being_timed_;
  Time started_at_ = kNever;
  Time due_ = kNever;  ///< When the next operation should start, if operations have periods.
  Time idle_ = 0;      ///< Until then.
  std::vector<Histogram>* latencies_ = nullptr;

  std::uint64_t lines_ = 0;
  std::vector<std::uint64_t> bytes_;
};

}  // namespace xpsim
