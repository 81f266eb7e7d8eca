// The units that people write after a number: in machine files, traces, workloads and options.
#pragma once

#include <optional>
#include <string_view>

namespace xpsim {

/// A value in `unit`, stated in the unit `wanted`. Empty if `unit` is unknown or measures something
/// else. No unit at all stands for the wanted one.
///
/// Letter case is ignored, except where it tells bits from bytes: 100Gb/s is 12.5GB/s. What people
/// write for either, such as gb/s or the size 4Kb, is unknown.
std::optional<double> convert(double value, std::string_view unit, std::string_view wanted);

/// What to add to an error about this text, if bits and bytes may be the trouble.
std::string_view unit_advice(std::string_view text);

}  // namespace xpsim
