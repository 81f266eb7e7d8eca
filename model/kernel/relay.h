// How a tier that stands in front of others serves a request in several steps. A request becomes a
// Job. A step is a method of the tier. It lets the job wait for a time, a credit or another tier,
// and says which step comes after that wait; it may start several waits at once. The job ends, and
// returns its credit, when it waits for nothing any more.
#pragma once

#include <cstdint>
#include <typeinfo>

#include "kernel/part.h"
#include "kernel/pool.h"
#include "kernel/report.h"
#include "kernel/ring.h"

namespace xpsim {

/// A limit on the jobs in progress.
struct Credits {
  explicit Credits(int limit) : limit(limit) {}
  [[nodiscard]] bool available() const { return used.value() < limit; }
  [[nodiscard]] Time busy(Time now) const { return used.integral(now) / limit; }
  void report(const char* name, Report& report) const { report.backlog(name, used.value(), jobs); }

  int limit;
  Level used;
  Ring<Event*> waiting;
  std::uint64_t jobs = 0;  ///< That have ever asked for a credit.
};

struct Job {
  Packet* packet = nullptr;  ///< Until it is answered.
  Request request;           ///< With the address within this tier.
  Credits* credits = nullptr;
  Credits* spare = nullptr;
  int waits = 0;
  int way = 0;  ///< Of a cache.

  [[nodiscard]] bool is_read() const { return request.command == Command::kRead; }
};

template <typename Owner>
class Relay {
 public:
  /// Null: nothing follows, but the job lasts until then.
  using Step = void (Owner::*)(Job&);

  Relay(Context& context, Owner& owner) : context_(context), owner_(owner) {}

  /// The caller must start a wait.
  Job& open(Packet& packet) {
    Job& job = jobs_.take();
    job = {&packet, packet.request};
    job.request.address = packet.address;
    return job;
  }

  /// For work of the tier's own, which nobody waits for.
  Job& open(const Request& request) { return jobs_.take() = {nullptr, request}; }

  void at(Time time, Job& job, Step step) {
    begin_leg(job, nullptr);
    context_.events.schedule(wait(job, step), time);
  }

  /// The job goes on when its owner fires the event. `leg` names that wait in a recorded journey.
  Event& wait_for_call(Job& job, Step step, const char* leg = "queue") {
    begin_leg(job, leg);
    return wait(job, step);
  }

  void with_credit(Credits& credits, Job& job, Step step) {
    job.credits = &credits;
    ++credits.jobs;
    if (!credits.available()) {
      begin_leg(job, "credit");
      return credits.waiting.push(&wait(job, step));
    }
    credits.used.raise(context_.now());
    wait(job, step).fire();
  }

  /// Takes a second credit, of a kind that the job can do without.
  bool take_spare(Credits& credits, Job& job) {
    if (!credits.available()) return false;
    credits.used.raise(context_.now());
    job.spare = &credits;
    return true;
  }

  void ask(Tier& tier, Command command, std::uint64_t address, Job& job, Step step) {
    Packet& packet = context_.packets.take(job.request, wait(job, step), context_.now());
    packet.request.command = command;
    packet.address = address;
    packet.relayed = true;
    if (context_.journeys != nullptr) {
      const Packet* waiting = step != nullptr ? job.packet : nullptr;
      context_.journeys->relay(packet, waiting, typeid(tier), typeid(Owner));
    }
    tier.access(packet);
  }

  /// The answer leaves this tier at `time`.
  void answer(Job& job, Time time) {
    begin_leg(job, nullptr);
    Packet& packet = *std::exchange(job.packet, nullptr);
    context_.events.schedule(packet, time + context_.round_trip(packet));
  }

 private:
  struct Wait final : Event, Responder {
    void fire() override { relay->resume(*this); }
    void respond(Packet& packet) override {
      relay->context_.packets.give_back(packet);
      fire();
    }

    Relay* relay = nullptr;
    Job* job = nullptr;
    Step step = nullptr;
  };

  /// A leg of a recorded journey, named after the owner's class. Packet::reach() may rename it.
  void begin_leg(const Job& job, const char* name) {
    if (context_.journeys == nullptr || job.packet == nullptr) return;
    if (Journey* journey = job.packet->journey)
      journey->add({context_.now(), name, &typeid(Owner)});
  }

  Wait& wait(Job& job, Step step) {
    Wait& wait = waits_.take();
    wait.relay = this;
    wait.job = &job;
    wait.step = step;
    ++job.waits;
    return wait;
  }

  void resume(Wait& wait) {
    Job& job = *wait.job;
    if (wait.step != nullptr) (owner_.*wait.step)(job);
    waits_.give_back(wait);
    if (--job.waits > 0) return;
    if (job.credits != nullptr) give_back(*job.credits);
    if (job.spare != nullptr) job.spare->used.lower(context_.now());
    jobs_.give_back(job);
  }

  void give_back(Credits& credits) {
    if (!credits.waiting.empty()) {
      context_.events.schedule(*credits.waiting.pop(), context_.now());
    } else {
      credits.used.lower(context_.now());
    }
  }

  Context& context_;
  Owner& owner_;
  Pool<Job> jobs_;
  Pool<Wait> waits_;
};

}  // namespace xpsim
