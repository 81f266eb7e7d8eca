#include "kernel/journeys.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace xpsim {

void Journey::add(const Leg& leg) {
  // A leg that begins with the one before it names that one better.
  if (!legs.empty() && legs.back().begins == leg.begins) {
    legs.back() = leg;
  } else if (legs.size() < Journeys::kMostLegs) {
    legs.push_back(leg);
    ++record->entries_;
  }
}

void Journey::leave(const Packet& packet) {
  if (ended != kNever) return;
  if (&packet != carriers.front()) {
    carriers.erase(std::find(carriers.begin(), carriers.end(), &packet));
    return;
  }
  ended = record->now();
  --record->under_way_;
}

Journeys::Journeys(EventQueue& events, Interval stretch, std::function<Report()> report)
    : events_(events), report_(std::move(report)), start_(stretch.start) {
  if (start_ < now() || stretch.length <= 0 || stretch.length >= kNever - start_) {
    throw Error("cannot record " + std::to_string(stretch.length) + " ps from " +
                std::to_string(start_) + " ps on; expected a length above 0, and a start from " +
                std::to_string(now()) + " ps on");
  }
  end_ = start_ + stretch.length;
  step_ = std::max((stretch.length - 1) / kSteps + 1, kNanosecond);
  if (start_ == now()) {
    look();
  } else {
    events_.look_at(start_, look_);
  }
}

void Journeys::begin(Packet& packet, const std::type_info& tier, const std::type_info* sender) {
  end_if_full();
  if (now() < start_ || now() >= end_) return;
  packet.journey = &journeys_.emplace_back(Journey{this, packet.request, sender, now()});
  packet.journey->request.address = packet.address;
  packet.journey->carriers.push_back(&packet);
  packet.journey->add({now(), nullptr, &tier});
  ++under_way_;
  ++entries_;
}

void Journeys::relay(Packet& packet, const Packet* waiting, const std::type_info& tier,
                     const std::type_info& sender) {
  if (waiting == nullptr) return begin(packet, tier, &sender);
  Journey* journey = waiting->journey;
  if (journey == nullptr) return;
  if (journey->carriers.back() != waiting) return begin(packet, tier, &sender);
  packet.journey = journey;
  journey->carriers.push_back(&packet);
  journey->add({now(), nullptr, &tier});
}

void Journeys::look() {
  if (cut_) return;
  note_levels();
  end_if_full();
  if (now() < end_) events_.look_at(now() + std::min(step_, end_ - now()), look_);
}

void Journeys::note_levels() {
  Report report = report_();
  if (now() > start_ && now() > last_.now()) {
    const std::vector<Statistic> averages = report.since(last_).each_average();
    levels_.resize(averages.size());
    for (std::size_t index = 0; index < averages.size(); ++index) {
      auto& [name, changes] = levels_[index];
      const double value = std::round(averages[index].value * 1000) / 1000;
      if (!changes.empty() && changes.back().second == value) continue;
      name = averages[index].name;
      changes.emplace_back(last_.now(), value);
      ++entries_;
    }
  }
  last_ = std::move(report);
}

void Journeys::end_if_full() {
  if (entries_ < kMostEntries || now() >= end_) return;
  note_levels();
  end_ = now();
  cut_ = true;
}

}  // namespace xpsim
