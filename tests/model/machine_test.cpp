#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <tuple>

#include "machine/catalogue.h"
#include "machine/machine_file.h"
#include "rig.h"

namespace xpsim::test {
namespace {

namespace fs = std::filesystem;

template <typename Call>
testing::AssertionResult fails_with(const std::string& part, Call call) {
  try {
    call();
  } catch (const Error& error) {
    const bool found = std::string(error.what()).find(part) != std::string::npos;
    return testing::AssertionResult(found) << "no '" << part << "' in: " << error.what();
  }
  return testing::AssertionFailure() << "no error with '" << part << "'";
}

TEST(Machine, ReadsValuesWithTheirUnits) {
  for (const auto& [key, text, value] : {std::tuple{"pmem.power", "18W", 18.0},
                                         {"pmem.power", " 12500 mW ", 12.5},
                                         {"PMEM.Dimms", "2", 2},
                                         {"ait.reach", "1.5M", 1.5 * kMiB},
                                         {"ait.reach", "64 KiB", 64.0 * kKiB},
                                         {"wear.stall", "1.5us", 1500},
                                         {"wear.stall", "2e3", 2000},
                                         {"cpu.prefetcher", "Off", 0}}) {
    Machine machine;
    machine.set(key, text);
    EXPECT_EQ(machine.get(key), value) << key << " = " << text;
  }
}

TEST(Machine, RefusesWhatIsNotAValueInRange) {
  for (const auto& [key, text] : {std::pair{"controller.wpq", "0"},
                                  {"controller.wpq", "-1"},
                                  {"controller.wpq", "1.5"},
                                  {"controller.wpq", "8 entries"},
                                  {"controller.wpq", ""},
                                  {"pmem.power", "15ns"},
                                  {"pmem.power", "12,5"},
                                  {"pmem.power", "nan"},
                                  {"pmem.power", "1e999"},
                                  {"cpu.prefetcher", "maybe"}}) {
    const std::pair<std::string, std::string> setting(key, text);
    EXPECT_TRUE(fails_with(setting.first + " is '" + text + "'; expected ",
                           [&] { Machine().set(setting.first, setting.second); }));
  }
}

TEST(Machine, SuggestsTheKeyThatWasMeant) {
  EXPECT_TRUE(fails_with("did you mean pmem.dimms?", [] { Machine().set("pmem.dims", "1"); }));
  EXPECT_TRUE(fails_with("did you mean controller.wpq?", [] { Machine().set("wpq", "1"); }));
}

TEST(Machine, EveryDefaultIsInRangeAndSurvivesBeingWritten) {
  Machine machine;
  for (const Declaration& declaration : machine.catalogue().declarations()) {
    machine.set(declaration.key, machine.text(declaration.key));
    EXPECT_EQ(machine.get(declaration.key), declaration.default_value) << declaration.key;
  }
  machine.set("pmem.power", "15.100000000000001");
  EXPECT_EQ(machine.text("pmem.power"), "15.100000000000001W");
}

TEST(Machine, ADevicesKeyFollowsTheHostsUntilItIsSet) {
  Machine machine;
  machine.set("dram.latency", "33");
  EXPECT_EQ(machine.text("cxl.dram.latency"), "33ns");
  machine.set("cxl.dram.latency", "44");
  machine.set("dram.latency", "22");
  EXPECT_EQ(machine.get("cxl.dram.latency"), 44);
  EXPECT_FALSE(machine.inherits("cxl.dram.latency"));
  machine.set("cxl.dram.latency", "inherit");
  EXPECT_EQ(machine.get("cxl.dram.latency"), 22);
  EXPECT_TRUE(fails_with("expected a time", [&] { machine.set("dram.latency", "inherit"); }));
}

TEST(Machine, ADevicesKeysMustNotContradictEachOtherEither) {
  EXPECT_TRUE(fails_with("cxl.dimm.xpline is 192B; expected a power of two", [] {
    Rig rig(Changes{{"cxl.dimm.xpline", "192"}});
  }));
  EXPECT_TRUE(fails_with("cxl.media.idle_power", [] {
    Rig rig(Changes{{"cxl.pmem.power", "7"}});
  }));
}

TEST(Catalogue, RefusesAPolicyWithATakenOrMalformedName) {
  const auto refuses = [](const char* error, const char* name, std::vector<Parameter> own = {}) {
    const PolicyType type{name, Policy::Kind::kReplacement, "", std::move(own), nullptr};
    return fails_with(error, [&] { Catalogue(*Catalogue::shipped()).add(type); });
  };
  constexpr auto kCount = Parameter::Kind::kCount;
  EXPECT_TRUE(refuses("already has a policy named lru", "lru"));
  for (const char* name : {"", "Mine", "a b", "a,b", "a-", "2q", "inherit"}) {
    EXPECT_TRUE(refuses("expected lower-case words joined by hyphens", name)) << name;
  }
  EXPECT_TRUE(
      refuses("already a parameter pmem.dimms", "a", {{"pmem.dimms", kCount, 1, 1, 2, ""}}));
  for (const char* key : {"depth", "a..b", "A.b", "note.a", "cxl.a"}) {
    EXPECT_TRUE(refuses("needs a key like", "a", {{key, kCount, 1, 1, 2, ""}})) << key;
  }
  EXPECT_TRUE(refuses("needs a default between", "a", {{"a.b", kCount, 3, 1, 2, ""}}));
  EXPECT_TRUE(refuses("expected a whole number", "a", {{"a.b", kCount, 1.5, 1, 2, ""}}));
}

TEST(Machine, AMemorySystemRefusesContradictions) {
  EXPECT_TRUE(fails_with("a power of two", [] { Rig rig(Changes{{"dimm.xpline", "192"}}); }));
  EXPECT_TRUE(fails_with("media.idle_power", [] { Rig rig(Changes{{"pmem.power", "7"}}); }));
}

class MachineFiles : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  std::string write(const std::string& name, const std::string& text) {
    std::ofstream(folder_ / name, std::ios::binary) << text;
    return folder_ / name;
  }

  const fs::path folder_ = testing::TempDir() + "xpsim-machines-" + std::to_string(getpid());
};

TEST_F(MachineFiles, OverrideTheirBaseAndInheritItsNotes) {
  write("base.machine", "format = 1\nnote.a = old\nnote.b = kept\npmem.dimms = 2\nbus.mts = 2400");
  write("own.machine", "format = 1\nnote.a = new # text\nbase = base\npmem.dimms = 4\n");
  const MachineFile file = read_machine("own", folder_);
  EXPECT_EQ(file.machine.get("pmem.dimms"), 4);
  EXPECT_EQ(file.machine.get("bus.mts"), 2400);
  EXPECT_EQ(file.notes, (Changes{{"a", "new # text"}, {"b", "kept"}}));
}

TEST_F(MachineFiles, PartsApplyInOrderBetweenTheBaseAndTheOwnLines) {
  write("series.part", "format = 1\nnote.description = a part\npmem.dimms = 2\nbus.mts = 2400");
  write("large.part", "format = 1\nparts = series\nnote.fitted.bus.mts = so\nbus.mts = 2933");
  write("cpu.part", "format = 1\ncpu.cores = 4\ncpu.window = 100");
  write("base.machine", "format = 1\npmem.dimms = 1\npmem.power = 12W");
  write("own.machine", "format = 1\nbase = base\nparts = large , cpu\ncpu.cores = 8");
  const MachineFile file = read_machine("own", folder_);
  for (const auto& [key, value] : Changes{{"pmem.power", "12W"},
                                          {"pmem.dimms", "2"},
                                          {"bus.mts", "2933"},
                                          {"cpu.window", "100"},
                                          {"cpu.cores", "8"}}) {
    EXPECT_EQ(file.machine.text(key), value);
  }
  EXPECT_EQ(file.notes, (Changes{{"fitted.bus.mts", "so"}}));
  EXPECT_EQ(file.layers.size(), 5U);
}

TEST_F(MachineFiles, FindShippedMachinesAndFilesBesideThem) {
  write("near.machine", "format = 1\nbase = fast20\n");
  const Machine machine = Machine::load(write("own", "format = 1\nbase = ./near.machine\n"));
  EXPECT_EQ(machine.get("cpu.cores"), 24);
}

TEST_F(MachineFiles, ReadTheSameHoweverTheyWereSaved) {
  for (const char* text :
       {"\xEF\xBB\xBF"
        "format = 1\r\n\r\npmem.dimms = 2\r\n",
        "format=1\rpmem.dimms=2", "# Mine\n\tFORMAT\t=\t1\nPmem.Dimms = 2 # two"}) {
    EXPECT_EQ(Machine::load(write("own", text)).get("pmem.dimms"), 2) << text;
  }
}

TEST_F(MachineFiles, FaultsNameTheirLine) {
  for (const auto& fault :
       {std::pair{"", "own:1: empty"},
        {"pmem.dimms = 2", "own:1: expected `format = 1` first"},
        {"format = 2", "own:1: format '2'"},
        {"format = 1\r\n\r\npmem.dimms 2", "own:3: 'pmem.dimms 2'; expected `key = value`"},
        {"format = 1\npmem.dims = 2", "own:2: unknown parameter"},
        {"format = 1\ncontroller.wpq = 0", "own:2: controller.wpq is '0'"},
        {"format = 1\nbus.mts = 2400\nbus.mts = 2666", "own:3: 'bus.mts' is already set in line 2"},
        {"format = 1\nbus.mts = 2400\nbase = fast20", "own:3: expected `base` before"},
        {"format = 1\nbus.mts = 2400\nparts = ddr4", "own:3: expected `parts` before"},
        {"format = 1\nparts = ddr4\nbase = fast20", "own:3: expected `base` before `parts`"},
        {"format = 1\nparts = ddr4, ddr9", "own:2: no part 'ddr9'"},
        {"format = 1\nparts =", "own:2: expected the names of parts"},
        {"format = 1\nparts = ./own, ./own", "own:2: more than 16 bases deep"},
        {"format = 1\nbase = absent", "own:2: no machine 'absent'"},
        {"format = 1\nbase = ./own", "own:2: more than 16 bases deep"},
        {"format = 1\ndimm.xpline = 192", "own: dimm.xpline is 192B"}}) {
    EXPECT_TRUE(fails_with(fault.second, [&] { Machine::load(write("own", fault.first)); }));
  }
  const std::string binary = write("own", std::string("f\0o\0", 4));
  EXPECT_TRUE(fails_with("expected UTF-8", [&] { Machine::load(binary); }));
  EXPECT_TRUE(fails_with("no machine", [&] { Machine::load(folder_); }));
}

}  // namespace
}  // namespace xpsim::test
