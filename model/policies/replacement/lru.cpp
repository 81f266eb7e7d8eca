// Least recently used.
#include "policies/replacement/age_order.h"

namespace xpsim {
namespace {

class Lru final : public AgeOrder {
 public:
  using AgeOrder::AgeOrder;
  void insert(int entry) override { make_youngest(entry); }
  void touch(int entry) override { make_youngest(entry); }
};

XPSIM_POLICY(Lru, "lru", "Takes an unused entry, or else the XPLine that was used longest ago.");

}  // namespace
}  // namespace xpsim
