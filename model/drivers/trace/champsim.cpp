#include "drivers/trace/champsim.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace xpsim::trace {
namespace {

constexpr std::size_t kSources = 4;
constexpr std::size_t kRegistersAt = 10;
constexpr unsigned char kStackPointer = 6;
constexpr unsigned char kInstructionPointer = 26;

std::uint64_t word_at(const char* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word;
}

/// An instruction's address is followed by two flags: whether it is a branch, and a taken one.
bool has_flags(const char* instruction) { return ((instruction[8] | instruction[9]) & ~1) == 0; }

}  // namespace

std::string_view ChampSimDecoder::detect(std::string_view bytes) {
  for (const std::string_view format : {"champsim", "champsim-cloudsuite"}) {
    const std::size_t size = ChampSimDecoder(format).size();
    bool fits = bytes.size() >= size && bytes.substr(0, 4) != "gem5";
    for (std::size_t at = 0; fits && at + size <= bytes.size(); at += size) {
      fits = has_flags(&bytes[at]) && word_at(&bytes[at]) != 0;
    }
    if (fits) return format;
  }
  return {};
}

ChampSimDecoder::ChampSimDecoder(std::string_view format)
    : destinations_(format == "champsim" ? 2 : 4) {}

std::size_t ChampSimDecoder::size() const { return destinations_ == 2 ? 64 : 96; }

void ChampSimDecoder::decode(std::string_view& bytes, std::vector<Record>& batch) {
  for (; bytes.size() >= size() && batch.size() < Source::kBatch; bytes.remove_prefix(size())) {
    if (!has_flags(bytes.data())) {
      throw Error("its branch flags are not 0 or 1; expected ChampSim's instructions of " +
                  std::to_string(size()) + " bytes");
    }
    execute(bytes.data(), batch);
    ++decoded_;
    if (work_ == kMaxInstructions) finish(batch);
  }
}

void ChampSimDecoder::finish(std::vector<Record>& batch) {
  if (work_ > 0 && !(batch.empty() && work_ == decoded_)) append(Operation::kWork, 0, 0, batch);
}

void ChampSimDecoder::execute(const char* instruction, std::vector<Record>& batch) {
  const auto* const written = reinterpret_cast<const unsigned char*>(instruction) + kRegistersAt;
  const char* const stores = instruction + (destinations_ == 2 ? 16 : 24);
  const char* const loads = stores + 8 * destinations_;
  const std::size_t before = batch.size();

  // The trace does not say which registers form the address, so all count, as they do in ChampSim.
  Origin inputs = 0;
  for (std::size_t i = 0; i < kSources; ++i) {
    inputs = std::max(inputs, registers_[written[destinations_ + i]]);
  }
  Origin result = inputs;
  for (std::size_t i = 0; i < kSources; ++i) {
    const std::uint64_t address = word_at(loads + 8 * i);
    if (address == 0) continue;
    const Origin forwarded = stored(address).address == address ? stored(address).origin : 0;
    append(Operation::kLoad, address, std::max(inputs, forwarded), batch);
    result = ++loads_;
  }
  for (std::size_t i = 0; i < destinations_; ++i) {
    if (const std::uint64_t address = word_at(stores + 8 * i); address != 0) {
      append(Operation::kStore, address, inputs, batch);
      stored(address) = {address, result};
    }
    // A core predicts these two, so a pop or a return does not make them wait for its load.
    if (written[i] != 0 && written[i] != kStackPointer && written[i] != kInstructionPointer) {
      registers_[written[i]] = result;
    }
  }
  if (batch.size() == before) ++work_;
}

void ChampSimDecoder::append(Operation op, std::uint64_t address, Origin origin,
                             std::vector<Record>& batch) {
  Record& record = batch.emplace_back();
  record.op = op;
  record.address = address - address % kLineBytes;
  record.instructions = static_cast<float>(std::exchange(work_, 0));
  const std::uint64_t distance = loads_ + 1 - origin;
  record.depends_on = origin != 0 && distance <= kMaxDistance ? distance : 0;
}

}  // namespace xpsim::trace
