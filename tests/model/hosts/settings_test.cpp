#include "common/settings.h"

#include <gtest/gtest.h>

#include <string>

namespace xpsim::hosts {
namespace {

Settings with(const std::string& assignment) {
  Settings settings;
  settings.set(assignment);
  return settings;
}

std::string error_of(const std::string& assignment) {
  try {
    static_cast<void>(with(assignment).load_machine());
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

TEST(HostSettings, OverridesApplyToTheMachineWhicheverComesFirst) {
  Settings settings = with("pmem.dimms=2");
  settings.set("machine", "fast20");
  const Machine machine = settings.load_machine();
  EXPECT_EQ(machine.get("pmem.dimms"), 2);
  EXPECT_EQ(machine.get("cpu.prefetcher"), 0);
}

TEST(HostSettings, ReadsValuesAsHostsSpellThem) {
  EXPECT_EQ(with(" memory = CXL\r\n").memory, Memory::kCxl);
  EXPECT_TRUE(with("wrap=True").wrap);
  EXPECT_TRUE(with("wrap=1").wrap);
  EXPECT_FALSE(with("wrap=False").wrap);
  EXPECT_EQ(with("source_region=4096").source_region, 4096U);
  EXPECT_EQ(with("source_region=64 MiB").source_region, 64U << 20U);
  EXPECT_EQ(with("source_region=2g").source_region, 2ULL << 30U);
  EXPECT_EQ(with("cpu.prefetcher=False").load_machine().get("cpu.prefetcher"), 0);
}

TEST(HostSettings, TheHostsShareComesOffEachWayAndLeavesNothingBelowZero) {
  Settings settings = with("host_latency=80.5ns");
  settings.set("controller.read_latency=70ns");
  settings.set("controller.write_latency=200ns");
  settings.set("controller.write_back_latency=100ns");
  const Machine machine = settings.load_machine();
  EXPECT_EQ(machine.get("controller.read_latency"), 0);
  EXPECT_DOUBLE_EQ(machine.get("controller.write_latency"), 119.5);
  EXPECT_DOUBLE_EQ(machine.get("controller.write_back_latency"), 19.5);
}

TEST(HostSettings, AnErrorNamesWhatIsWrong) {
  for (const std::string bad :
       {"memory=flash", "home=2", "socket=-1", "seed=1.5", "seed=", "sources=core", "wrap=maybe",
        "backlog=99999999", "source_region=0", "source_region=1X", "source_region=99999999999T",
        "source_region=G", "machin=fast20", "pmem.dims=1", "pmem.dimms=many", "pmem.dimms",
        "host_latency=-1ns", "perfetto_for=0"}) {
    EXPECT_NE(error_of(bad).find(bad.substr(0, bad.find('='))), std::string::npos) << bad;
  }
  EXPECT_NE(error_of("machine=nowhere").find("nowhere"), std::string::npos);
}

}  // namespace
}  // namespace xpsim::hosts
