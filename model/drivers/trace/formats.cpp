#include "drivers/trace/formats.h"

#include "machine/values.h"

namespace xpsim::trace {

const std::vector<Format>& formats() {
  constexpr auto kCores = Senders::kCores;
  constexpr auto kRegions = Senders::kRegions;
  constexpr auto kFiles = Senders::kFiles;
  constexpr std::string_view kStl = "CYCLE: [(SIZE)] read|write HEX_ADDRESS [DATA]";
  // Of the formats that a faulty line resembles equally, errors name the first.
  static const std::vector<Format> kFormats = {
      {"xpsim", "THREAD OPERATION [ADDRESS [SIZE]] [DELAY]", kCores, 0, parse_native},
      {"ramulator2", "LD|ST ADDRESS", kRegions, 0, parse_ramulator2},
      {"ramulator2-o3", "BUBBLES LOAD_ADDRESS [STORE_ADDRESS]", kCores, 0, parse_ramulator2_o3},
      {"ramulator1", "HEX_ADDRESS [R|W]", kRegions, 0, parse_ramulator1, "", "vans"},
      {"ramulator1-cpu", "BUBBLES READ_ADDRESS [WRITEBACK_ADDRESS]", kFiles, 0.3125,
       parse_ramulator1_cpu},
      {"ramulator1-unfiltered", "BUBBLES ADDRESS [R|W]", kCores, 0, parse_ramulator1_unfiltered},
      {"vans", "HEX_ADDRESS [R|W|C][:IDLE_CYCLES]", kRegions, 0.75, parse_vans, "ramulator1"},
      {"dramsim3", "HEX_ADDRESS READ|WRITE CYCLE", kRegions, 0.75, parse_dramsim3},
      {"dramsim2-misc", "HEX_ADDRESS read|write [DATA]", kRegions, 0, parse_dramsim2_misc,
       "dramsim3"},
      {"dramsys", kStl, kRegions, 0.75, parse_dramsys},
      {"dramsys-relative", kStl, kRegions, 0.75, parse_dramsys_relative, "dramsys"},
      {"nvmain", "CYCLE R|W HEX_ADDRESS DATA [OLD_DATA] THREAD", Senders::kThreads, 0.5,
       parse_nvmain},
      {"prospero", "CYCLE R|W ADDRESS SIZE", kCores, 0.5, parse_prospero},
      {"usimm", "BUBBLES R|W HEX_ADDRESS [HEX_PC]", kFiles, 0.3125, parse_usimm},
      {"mqsim", "TIME DEVICE SECTOR SECTORS 0|1", kRegions, 1, parse_mqsim},
      {"pin", "HEX_PC: R|W HEX_ADDRESS [SIZE [VALUE]]", kCores, 0, parse_pin},
      {"lackey", "I|L|S|M HEX_ADDRESS,SIZE", kCores, 0, parse_lackey},
      {"op-address", "R|W ADDRESS", kRegions, 0, parse_op_address},
      {"op-hex", "R|W HEX_ADDRESS", kRegions, 0, parse_op_hex, "op-address"},
      {"gem5-text", "[ID,]r|w|u,ADDRESS,SIZE,[FLAGS,]TICK[,PC]", kRegions, 0.001, parse_gem5_text},
      {"gem5", "a binary packet trace", kRegions, 0, nullptr},
      {"champsim", "binary instructions of 64 bytes", kCores, 0, nullptr},
      {"champsim-cloudsuite", "binary instructions of 96 bytes", kCores, 0, nullptr},
  };
  return kFormats;
}

const Format& format_named(std::string_view name) {
  std::string names;
  for (const Format& format : formats()) {
    if (format.name == name) return format;
    names += (names.empty() ? "" : ", ") + std::string(format.name);
  }
  throw Error("unknown trace format '" + std::string(name) + "'; expected one of " + names);
}

const Format& format_in_file(const Format& format, const std::string& file) {
  const bool relative = (lower_case(file) + ".").find(".rstl.") != std::string::npos;
  return format.name == "dramsys" && relative ? format_named("dramsys-relative") : format;
}

}  // namespace xpsim::trace
