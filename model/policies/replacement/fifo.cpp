// First in, first out.
#include "policies/replacement/age_order.h"

namespace xpsim {
namespace {

class Fifo final : public AgeOrder {
 public:
  using AgeOrder::AgeOrder;
  void insert(int entry) override { make_youngest(entry); }
};

XPSIM_POLICY(Fifo, "fifo", "Takes an unused entry, or else the XPLine that came first.");

}  // namespace
}  // namespace xpsim
