#include "drivers/profile/part.h"

#include <utility>

namespace xpsim::profile {

Part::Part(const Choice& choice, std::string spool_path)
    : choice_(choice), spool_(std::move(spool_path)) {
  if (!choice.function) next_phase();
}

void Part::keep(const trace::Record& record) {
  if (record.thread >= threads_.size()) threads_.resize(record.thread + 1);
  Thread& thread = threads_[record.thread];
  if (phase_ == Phase::kTimed && !thread.warms && threads_.front().warms) {
    // The signal that creates a thread can be the last record of the warm-up.
    trace::Record start;
    start.op = trace::Operation::kStart;
    start.thread = record.thread;
    spool_.add(start);
  }
  thread.warms = threads_.front().warms || phase_ != Phase::kTimed;
  if (record.op == trace::Operation::kSignal && ++thread.signals == 0) {
    throw Error("a thread wakes others more often than the limit of 2^32 times");
  }
  spool_.add(record);
}

void Part::next_phase() {
  counted_ = 0;
  if (phase_ == Phase::kTimed) {
    phase_ = Phase::kAfter;
  } else if (phase_ == Phase::kBeforeCall && choice_.skip > 0) {
    phase_ = Phase::kSkipping;
  } else {
    trace::Record start;
    start.op = trace::Operation::kStart;
    for (; start.thread < threads_.size(); ++start.thread) {
      if (warms(start.thread)) spool_.add(start);
    }
    spool_.mark();
    phase_ = Phase::kTimed;
  }
}

void Part::enter_function() {
  if (phase_ == Phase::kBeforeCall) next_phase();
  if (phase_ != Phase::kAfter) ++calls_;
}

void Part::leave_function() {
  if (phase_ != Phase::kAfter && --calls_ == 0) spool_.mark();
}

void Part::finish() {
  if (choice_.function && calls_ == 0) spool_.cut();
}

}  // namespace xpsim::profile
