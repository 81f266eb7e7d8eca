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

  Generator(const Group& group, std::uint64_t thread, std::uint64_t seed);

  Fetch next(Access& access) override;
  void clock(Time time) override;

  /// From now on times every n-th operation, into its histogram. 0 stops that.
  void time(std::uint64_t every, std::vector<Histogram>& latencies);
  /// The next access comes that much later.
  void pause(Time time) { pause_ = time; }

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

  /// Returns whether the operation is timed.
  bool begin_operation();
  void begin_step();
  void data(Access& access);
  void flush(Access& access);
  void advance();
  [[nodiscard]] std::uint64_t piece(Address address, std::uint64_t most) const;

  const Group& group_;
  Random random_;
  std::vector<std::vector<StepState>> states_;
  double total_weight_ = 0;

  Phase phase_ = Phase::kBegin;
  std::size_t operation_ = 0;
  const Step* step_ = nullptr;
  StepState* state_ = nullptr;
  const Walk* walk_ = nullptr;
  Address address_ = 0;
  std::uint64_t done_ = 0;     ///< Bytes of the step.
  std::uint64_t flushed_ = 0;  ///< Bytes of the step.
  Time pause_ = 0;

  std::uint64_t timed_every_ = 0;
  std::uint64_t untimed_ = 0;
  bool timed_ = false;
  Ring<std::size_t> being_timed_;
  Time started_at_ = kNever;
  std::vector<Histogram>* latencies_ = nullptr;

  std::uint64_t lines_ = 0;
  std::vector<std::uint64_t> bytes_;
};

}  // namespace xpsim
