// How messages are packed into the specification's flits.
#include <gtest/gtest.h>

#include <deque>
#include <initializer_list>
#include <vector>

#include "links/flit_packer.h"

namespace xpsim::test {
namespace {

constexpr Message kRequest = Message::kRequest;
constexpr Message kReadData = Message::kReadData;
constexpr Message kCompletion = Message::kCompletion;
constexpr Time kFlit = 1200;

/// A link on which messages pile up behind a first flit, which is not counted.
class Backlog {
 public:
  explicit Backlog(const FlitFormat& format) : packer_(events_, format, kFlit, 0) {
    packer_.send(kRequest, arrivals_.emplace_back(events_));
    events_.advance_to(kFlit - 1);
  }

  /// When each message arrives, in flits.
  std::vector<double> send(std::initializer_list<Message> messages, int times = 1) {
    for (int round = 0; round < times; ++round) {
      for (const Message message : messages) packer_.send(message, arrivals_.emplace_back(events_));
    }
    events_.run(kNever);
    std::vector<double> flits;
    for (const Arrival& arrival : arrivals_) flits.push_back(double(arrival.time) / kFlit - 1);
    return {flits.begin() + 1, flits.end()};
  }

  double flits_for(std::initializer_list<Message> messages) {
    return send(messages, 2000).back() / 2000;
  }

 private:
  struct Arrival final : Event {
    explicit Arrival(const EventQueue& events) : events(events) {}
    void fire() override { time = events.now(); }

    const EventQueue& events;
    Time time = kNever;
  };

  EventQueue events_;
  FlitPacker packer_;
  std::deque<Arrival> arrivals_;
};

using Flits = std::vector<double>;

Backlog small() { return Backlog(FlitFormat::of_68_bytes()); }
Backlog large() { return Backlog(FlitFormat::of_256_bytes(false)); }
Backlog halves() { return Backlog(FlitFormat::of_256_bytes(true)); }

TEST(Flit, FourWritesTakeFiveSmallFlits) {
  // HAAA HABB HBBC HCCC DDDD, where H is a header.
  EXPECT_EQ(small().send({Message::kWrite}, 4), (Flits{2, 3, 4, 5}));
}

TEST(Flit, EightReadsTakeNineSmallFlits) {
  // Each H holds two headers: HAAA ABBB HBCC CCDD HDDE EEEF HFFF GGGG IIII.
  EXPECT_EQ(small().send({kReadData}, 8), (Flits{2, 3, 4, 5, 6, 7, 8, 9}));
}

TEST(Flit, AFlitHoldsOnlySoManyHeaders) {
  EXPECT_EQ(small().send({kRequest}, 5), (Flits{1, 1, 2, 2, 3}));
  EXPECT_EQ(small().send({kCompletion}, 5), (Flits{1, 1, 2, 2, 3}));
  EXPECT_DOUBLE_EQ(large().flits_for({kRequest}), 1.0 / 8);
  EXPECT_NEAR(large().flits_for({kCompletion}), 1.0 / 12, 0.001);
}

TEST(Flit, RequestsAndWritesShareTheSlots) {
  EXPECT_NEAR(small().flits_for({kRequest, Message::kWrite}), 6.0 / 4, 0.002);
  EXPECT_NEAR(small().flits_for({kReadData, kCompletion}), 5.0 / 4, 0.002);
  EXPECT_NEAR(large().flits_for({kRequest, Message::kWrite}), 6.0 / 15, 0.002);
}

TEST(Flit, LargeFlitsCarryHeadersInTheirShortSlots) {
  EXPECT_NEAR(large().flits_for({Message::kWrite}), 5.0 / 15, 0.002);
  EXPECT_NEAR(halves().flits_for({Message::kWrite}), 5.0 / 15, 0.002);
  // Two short slots hold four headers, so all 13 full slots are left for data.
  EXPECT_NEAR(halves().flits_for({kReadData}), 4.0 / 13, 0.002);
  // One holds two. Each further three take a full slot: x lines need 4x + (x - 2) / 3 = 14.
  EXPECT_NEAR(large().flits_for({kReadData}), 13.0 / 44, 0.002);
}

TEST(Flit, OnlyLatencyOptimisedFlitsAreUsedByHalves) {
  EXPECT_EQ(large().send({Message::kWrite}, 3), (Flits{1, 1, 1}));
  EXPECT_EQ(halves().send({Message::kWrite}, 3), (Flits{0.5, 1, 1}));
}

}  // namespace
}  // namespace xpsim::test
