#include "tiering/settled_pager.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "tiering/balancer.h"

namespace xpsim {
namespace {

/// A page that has not been used for this long is visited anew.
constexpr Time kVisitPause = 20'000 * kNanosecond;
/// Faults that no visit takes are dropped, so that they cannot come in a burst later.
constexpr double kMostFaultsDue = 16;

/// The share of the nearest grade that has one.
double share_at(const std::map<int, double>& shares, int grade) {
  const auto above = shares.lower_bound(grade);
  if (above == shares.begin()) return above->second;
  const auto below = std::prev(above);
  const bool lower = above == shares.end() || grade - below->first < above->first - grade;
  return (lower ? below : above)->second;
}

}  // namespace

SettledPager::SettledPager(const TieringParameters& parameters, Demand demand, Seed seed, Time now)
    : deal_(parameters.weights),
      demand_(std::move(demand)),
      settlement_(settlement_of(parameters, demand_, seed)),
      random_(seed.of("frames").stream()),
      key_(random_.next()),
      counted_until_(now),
      faults_due_(random_.uniform()),
      promotions_due_(random_.uniform()) {}

Frame SettledPager::usual_frame(std::uint64_t page) const {
  const Frame dealt = deal_.frame_of(page);
  const std::map<int, double>& shares = settlement_.in_dram[dealt.slow ? 1 : 0];
  if (shares.empty()) return dealt;
  Random draws(key_ + page);
  const bool slow = draws.uniform() >= share_at(shares, demand_.heat_of(page).grade());
  return slow == dealt.slow ? dealt : deal_.frame_near(page, slow, draws.next());
}

Frame SettledPager::frame_of(std::uint64_t page) const {
  const Visit& visit = visits_[place_of(page)];
  return visit.page == page ? visit.frame : usual_frame(page);
}

std::optional<Fault> SettledPager::touch(std::uint64_t page, Time now) {
  Visit& visit = visits_[place_of(page)];
  const bool goes_on = visit.page == page && now < visit.ends_at;
  visit.ends_at = now + kVisitPause;
  if (goes_on) return std::nullopt;
  visit.page = page;
  // Over a long run a page changes sides many times. With one draw for each page, the luck of the
  // hottest ones would bias all replications alike.
  key_ = random_.next();
  visit.frame = usual_frame(page);

  const double seconds = double(now - std::exchange(counted_until_, now)) / kSecond;
  faults_due_ = std::min(kMostFaultsDue, faults_due_ + seconds * settlement_.faults_per_second);
  if (!visit.frame.slow || faults_due_ < 1) return std::nullopt;
  --faults_due_;
  promotions_due_ += settlement_.promoted_share;
  if (promotions_due_ < 1) return Fault{};
  --promotions_due_;
  const Frame slow = std::exchange(visit.frame, deal_.frame_near(page, false, random_.next()));
  return Fault{Swap{kNoPage, slow, visit.frame}};
}

}  // namespace xpsim
