// A function for each text format, which reads its lines; formats.cpp lists them.
#pragma once

#include <string>
#include <vector>

#include "drivers/trace/record.h"
#include "drivers/trace/text.h"

namespace xpsim::trace {

using Parser = void(Text& text, std::vector<Record>& batch);

// native.cpp
Parser parse_native;
/// Appends the line of a record that has no delay.
void write_native(const Record& record, std::string& text);

// simulators.cpp
Parser parse_ramulator2, parse_ramulator2_o3;
Parser parse_ramulator1, parse_ramulator1_cpu, parse_ramulator1_unfiltered;
Parser parse_dramsim3, parse_dramsim2_misc, parse_dramsys, parse_dramsys_relative;
Parser parse_vans, parse_nvmain, parse_usimm, parse_mqsim, parse_prospero, parse_gem5_text;

// tracers.cpp
Parser parse_pin, parse_lackey, parse_op_address, parse_op_hex;

}  // namespace xpsim::trace
