#include "tiering/miniature.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <queue>
#include <utility>

#include "tiering/balancer.h"

namespace xpsim {
namespace {

constexpr double kGradesPerDoubling = 4;
/// The miniature runs in rounds of this many passes of the scan, and later of twice as many.
constexpr int kFirstPasses = 16;
constexpr int kMostPasses = 256;
/// The pages have settled when the mean grade of those in DRAM differs between two rounds by less
/// than this share of the standard deviation of all grades.
constexpr double kSteadyGrade = 0.03;
/// Eleven days. Longer times would not fit the clock.
constexpr double kHorizon = 1e6 * kSecond;

/// What happened in a round. The pages are counted after each pass.
struct Tally {
  struct Count {
    double in_dram = 0;
    double all = 0;
  };

  std::array<std::map<int, Count>, 2> counts;
  double grade = 0;  ///< The mean of the pages in DRAM.
  double faults = 0;
  double promotions = 0;
};

class Miniature {
 public:
  Miniature(const TieringParameters& parameters, const Demand& demand, Seed seed)
      : balancer_(parameters, seed, demand.weight),
        random_(seed.of("visits").stream()),
        weight_(demand.weight) {
    // Every stretch of the sample gets DRAM's share, whatever its page numbers are.
    const double share = Deal(parameters.weights).dram_share();
    double owed = 0.5;
    for (const std::uint64_t page : demand.pages) {
      owed += share;
      const bool slow = owed < 1;
      owed -= slow ? 0 : 1;
      const Heat heat = demand.heat_of(page);
      members_.push_back({heat, heat.grade(), slow});
      members_.back().used_at = -gap(balancer_.add(page, {slow, 0}));
    }
  }

  Settlement settle() {
    if (balancer_.in_dram().empty() || balancer_.slow_pages() == 0) return {};
    const double pass = balancer_.interval() * double(balancer_.slow_pages());
    const double tolerance = kSteadyGrade * deviation();
    grades_.push_back(dram_grade());
    Settlement settlement;
    settlement.settled = false;
    std::optional<double> earlier;
    for (int passes = kFirstPasses; !settlement.settled && passes <= kMostPasses;
         passes = static_cast<int>(grades_.size()) - 1) {
      if (now_ + passes * pass > kHorizon) break;
      const Tally tally = run(passes);
      settlement = summary(tally, passes * pass);
      settlement.settled = earlier && std::abs(tally.grade - *earlier) <= tolerance;
      const double change = std::abs(tally.grade - grades_.front());
      const auto there = std::find_if(grades_.begin(), grades_.end(), [&](double grade) {
        return std::abs(grade - tally.grade) <= std::max(change / 10, 3 * tolerance);
      });
      settlement.seconds = double(there - grades_.begin()) * pass / kSecond;
      earlier = tally.grade;
    }
    return settlement;
  }

 private:
  struct Member {
    Heat heat;
    int grade;
    bool dealt_slow;
    Time used_at = 0;
    Time known_until = 0;  ///< Visits after this have not been drawn yet.
  };
  using Visit = std::pair<Time, Balancer::Index>;

  Tally run(int passes) {
    Tally tally;
    for (int pass = 0; pass < passes; ++pass) {
      for (std::size_t turn = 0; turn < balancer_.slow_pages(); ++turn) step(tally);
      for (std::size_t index = 0; index < members_.size(); ++index) {
        const Member& member = members_[index];
        Tally::Count& count = tally.counts[member.dealt_slow ? 1 : 0][member.grade];
        count.in_dram += balancer_[index].frame.slow ? 0 : 1;
        ++count.all;
      }
      tally.grade += grades_.emplace_back(dram_grade()) / passes;
    }
    return tally;
  }

  void step(Tally& tally) {
    now_ += balancer_.interval();
    const auto now = static_cast<Time>(now_);
    for (const Balancer::Index index : balancer_.scan_until(now)) {
      visits_.emplace(balancer_[index].unmapped_at + gap(index), index);
    }
    for (; !visits_.empty() && visits_.top().first <= now; visits_.pop()) {
      const Time time = visits_.top().first;
      const Balancer::Index index = visits_.top().second;
      members_[index].used_at = members_[index].known_until = time;
      const auto idle_then = [&](Balancer::Index other) { return idle(other, time); };
      tally.promotions += balancer_.fault(index, time, idle_then) ? 1 : 0;
      ++tally.faults;
    }
  }

  /// The time since the page's last visit. It agrees with all that was drawn for the page before.
  Time idle(Balancer::Index index, Time now) {
    Member& member = members_[index];
    if (member.heat.regular) {
      const double period = kSecond / member.heat.visits_per_second;
      return static_cast<Time>(std::fmod(double(now - member.used_at), period));
    }
    const Time visited = now - gap(index);
    if (visited > std::exchange(member.known_until, now)) member.used_at = visited;
    return now - member.used_at;
  }

  /// The time from a random moment to the page's next visit, or back to its last.
  Time gap(Balancer::Index index) {
    const Heat& heat = members_[index].heat;
    const double periods = heat.regular ? random_.uniform() : -std::log(1 - random_.uniform());
    return static_cast<Time>(std::min(kHorizon, periods * kSecond / heat.visits_per_second));
  }

  [[nodiscard]] Settlement summary(const Tally& tally, double duration) const {
    Settlement settlement;
    for (std::size_t dealt = 0; dealt < tally.counts.size(); ++dealt) {
      for (const auto& [grade, count] : tally.counts[dealt]) {
        settlement.in_dram[dealt][grade] = count.in_dram / count.all;
      }
    }
    settlement.faults_per_second = tally.faults * weight_ * kSecond / duration;
    settlement.promoted_share = tally.promotions / std::max(tally.faults, 1.0);
    return settlement;
  }

  [[nodiscard]] double dram_grade() const {
    double sum = 0;
    for (const Balancer::Index index : balancer_.in_dram()) sum += members_[index].grade;
    return sum / double(balancer_.in_dram().size());
  }

  [[nodiscard]] double deviation() const {
    double sum = 0;
    double squares = 0;
    for (const Member& member : members_) {
      sum += member.grade;
      squares += double(member.grade) * member.grade;
    }
    const auto count = static_cast<double>(members_.size());
    return std::sqrt(std::max(0.0, squares / count - std::pow(sum / count, 2)));
  }

  Balancer balancer_;
  Random random_;
  double weight_;
  std::vector<Member> members_;
  /// The next visit to each unmapped page.
  std::priority_queue<Visit, std::vector<Visit>, std::greater<>> visits_;
  std::vector<double> grades_;  ///< dram_grade() at the start, and after each pass.
  double now_ = 0;
};

}  // namespace

int Heat::grade() const {
  const double rate = std::max(visits_per_second, kSecond / kHorizon);
  return static_cast<int>(std::lround(kGradesPerDoubling * std::log2(rate)));
}

Settlement settlement_of(const TieringParameters& parameters, const Demand& demand, Seed seed) {
  return Miniature(parameters, demand, seed).settle();
}

}  // namespace xpsim
