#include "drivers/trace/packets.h"

#include <array>
#include <cmath>
#include <optional>
#include <string>

#include "drivers/trace/varint.h"

namespace xpsim::trace {
namespace {

/// The integer fields numbered 1 to 4; protobuf lets a reader pass over the rest.
using Message = std::array<std::optional<std::uint64_t>, 5>;
enum Field : std::uint8_t {
  kTick = 1,
  kCommand,
  kPacketAddress,
  kPacketSize,
  kTicksPerSecond = 3,
  kOtherHeader
};

Message read_fields(std::string_view bytes) {
  const auto damaged = [] { return Error("not a protobuf message; the file is damaged"); };
  const auto varint = [&] {
    const auto value = take_varint(bytes);
    if (!value) throw damaged();
    return *value;
  };
  const auto skip = [&](std::uint64_t count) {
    if (count > bytes.size()) throw damaged();
    bytes.remove_prefix(count);
  };
  Message message;
  while (!bytes.empty()) {
    const std::uint64_t key = varint();
    switch (key % 8) {
      case 0:
        if (const std::uint64_t value = varint(); key / 8 < message.size()) {
          message[key / 8] = value;
        }
        break;
      case 1:
        skip(8);
        break;
      case 2:
        skip(varint());
        break;
      case 5:
        skip(4);
        break;
      default:
        throw damaged();
    }
  }
  return message;
}

/// Commands are positions in gem5's MemCmd, as versions 22.1 to 24.1 have it.
constexpr std::uint64_t kSwapReq = 34;

/// Empty for the requests that bring a memory nothing to do. A swap's write follows its read.
std::optional<Operation> operation_of(std::uint64_t command) {
  switch (command) {
    case 1:   // ReadReq
    case 11:  // SoftPFReq
    case 12:  // SoftPFExReq
    case 13:  // HardPFReq
    case 20:  // SCUpgradeFailReq
    case 22:  // ReadExReq
    case 24:  // ReadCleanReq
    case 25:  // ReadSharedReq
    case 26:  // LoadLockedReq
    case 30:  // LockedRMWReadReq
    case kSwapReq:
      return Operation::kLoad;
    case 4:   // WriteReq
    case 16:  // WriteLineReq
    case 27:  // StoreCondReq
    case 32:  // LockedRMWWriteReq
      return Operation::kNtStore;
    case 7:  // WritebackDirty
    case 9:  // WriteClean
      return Operation::kStore;
    case 42:  // CleanSharedReq
      return Operation::kClwb;
    case 44:  // CleanInvalidReq
    case 53:  // FlushReq
      return Operation::kClflushopt;
    case 38:  // MemFenceReq
    case 39:  // MemSyncReq
      return Operation::kMfence;
    case 8:   // WritebackClean
    case 10:  // CleanEvict
    case 17:  // UpgradeReq
    case 18:  // SCUpgradeReq
    case 28:  // StoreCondFailReq
    case 52:  // PrintReq
    case 54:  // InvalidateReq
    case 56:  // HTMReq
    case 58:  // HTMAbort
    case 59:  // TlbiExtSync
      return std::nullopt;
    default:
      throw Error("command " + std::to_string(command) +
                  "; expected a request, not a response, as gem5 22.1 to 24.1 number them");
  }
}

}  // namespace

void PacketDecoder::decode(std::string_view& bytes, std::vector<Record>& batch) {
  while (batch.size() < Source::kBatch) {
    std::string_view rest = bytes;
    const auto length = take_varint(rest);
    if (length ? *length > kMaxMessageBytes : rest.size() >= kMaxVarintBytes) {
      throw Error("longer than the limit of 1 MiB; the file is damaged");
    }
    if (!length || *length > rest.size()) return;
    decode_message(rest.substr(0, *length), batch);
    bytes = rest.substr(*length);
    ++message_;
  }
}

void PacketDecoder::decode_message(std::string_view bytes, std::vector<Record>& batch) {
  const Message message = read_fields(bytes);
  const auto required = [&](Field field, const char* name) {
    const std::optional<std::uint64_t>& value = message[field];
    if (!value) throw Error(std::string("no ") + name + "; expected a packet trace");
    return *value;
  };
  if (message_ == 0) {
    const std::uint64_t frequency = required(kTicksPerSecond, "tick frequency");
    // gem5's other traces have the same magic and much the same header, but a number here.
    if (message[kOtherHeader]) throw Error("a trace of instructions; expected a packet trace");
    if (frequency == 0) throw Error("a tick frequency of 0; expected ticks per second");
    tick_ = 1e12 / static_cast<double>(frequency);
    return;
  }
  const double time = static_cast<double>(required(kTick, "tick")) * tick_;
  const std::uint64_t address = required(kPacketAddress, "address");
  const std::uint64_t size = required(kPacketSize, "size");
  const std::uint64_t command = required(kCommand, "command");
  const auto op = operation_of(command);
  if (!op) {
    ++skipped_;
    return;
  }
  if (has_address(*op) && (size == 0 || size > kMaxPacketBytes)) {
    throw Error("size " + std::to_string(size) + "; expected 1 to 65536 bytes");
  }
  if (time > static_cast<double>(kMaxTime)) throw Error("expected a time of at most 100000 s");
  Record record;
  record.op = *op;
  record.address = address;
  if (has_address(*op)) record.size = static_cast<std::uint32_t>(size);
  record.earliest = std::llround(time);
  batch.push_back(record);
  if (command == kSwapReq) {
    record.op = Operation::kNtStore;
    batch.push_back(record);
  }
}

}  // namespace xpsim::trace
