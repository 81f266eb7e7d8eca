// ChampSim's instruction traces: fixed records with each instruction's registers and addresses.
// Its inc/trace_instruction.h defines them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "drivers/trace/record.h"

namespace xpsim::trace {

class ChampSimDecoder {
 public:
  /// The name of the format that a file with this start has, or nothing. There is no header, so
  /// this looks at whether the bytes make sense as instructions.
  static std::string_view detect(std::string_view bytes);

  explicit ChampSimDecoder(std::string_view format);

  /// Takes whole instructions off the front until there is a batch. Throws Error for a bad one.
  void decode(std::string_view& bytes, std::vector<Record>& batch);
  /// Appends the instructions that follow the last access, if there are any.
  void finish(std::vector<Record>& batch);

  /// The number of the next instruction, from 1.
  [[nodiscard]] std::uint64_t next() const { return decoded_ + 1; }

 private:
  /// A load's number, from 1. 0 stands for a value that no load brought.
  using Origin = std::uint64_t;

  struct Stored {
    std::uint64_t address = 0;
    Origin origin = 0;
  };

  [[nodiscard]] std::size_t size() const;
  void execute(const char* instruction, std::vector<Record>& batch);
  void append(Operation op, std::uint64_t address, Origin origin, std::vector<Record>& batch);
  Stored& stored(std::uint64_t address) { return stored_[address / 4 % stored_.size()]; }

  std::size_t destinations_;
  std::uint64_t decoded_ = 0;
  std::uint64_t work_ = 0;  ///< Instructions since the last access.
  Origin loads_ = 0;
  std::array<Origin, 256> registers_{};
  /// Recent stores, through which a value keeps its origin when it is spilled and loaded again.
  std::array<Stored, 1024> stored_{};
};

}  // namespace xpsim::trace
