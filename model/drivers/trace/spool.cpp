#include "drivers/trace/spool.h"

#include <cstdio>

#include "drivers/trace/varint.h"

namespace xpsim::trace {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 15U;
constexpr std::size_t kMaxRecordBytes = 1 + 5 * kMaxVarintBytes;

// A record's first byte has its operation, and says which varints follow that of its address.
constexpr unsigned kOperationMask = 0x0F;
constexpr unsigned kNewSize = 0x10;
constexpr unsigned kHasDelay = 0x20;
constexpr unsigned kNewEarliest = 0x40;
constexpr unsigned kInstructions = 0x80;

/// Keeps small differences of either sign small.
std::uint64_t zigzag(std::uint64_t difference) { return (difference << 1U) ^ -(difference >> 63U); }
std::uint64_t unzigzag(std::uint64_t code) { return (code >> 1U) ^ -(code & 1U); }

}  // namespace

void Spool::add(const Record& record) {
  if (latest_ == threads_.end() || latest_->first != record.thread) {
    latest_ = threads_.try_emplace(record.thread, *this).first;
    if (threads_.size() > kMaxThreads) throw Error("more threads than the limit of 1024");
  }
  latest_->second.add(record);
  ++records_;
}

std::map<std::uint32_t, Source*> Spool::threads() {
  std::map<std::uint32_t, Source*> sources;
  for (auto& [number, thread] : threads_) {
    thread.rewind();
    sources.emplace(number, &thread);
  }
  return sources;
}

void Spool::Thread::add(const Record& record) {
  const bool addressed = has_address(record.op);
  auto head = static_cast<unsigned>(record.op);
  if (addressed && record.size != previous_.size) head |= kNewSize;
  if (record.delay != 0) head |= kHasDelay;
  if (record.earliest != previous_.earliest) head |= kNewEarliest;
  if (record.instructions != 0) head |= kInstructions;
  tail_.push_back(static_cast<char>(head));
  if (addressed) {
    put_varint(tail_, zigzag(record.address - previous_.address));
    previous_.address = record.address;
    previous_.size = record.size;
  }
  if ((head & kNewSize) != 0) put_varint(tail_, record.size);
  if ((head & kHasDelay) != 0) put_varint(tail_, record.delay);
  if ((head & kNewEarliest) != 0) put_varint(tail_, zigzag(record.earliest - previous_.earliest));
  if ((head & kInstructions) != 0) put_varint(tail_, record.instructions);
  previous_.earliest = record.earliest;
  if (tail_.size() + kMaxRecordBytes > kBlockBytes) {
    blocks_.push_back(spool_.store(tail_));
    tail_.clear();
  }
}

void Spool::Thread::rewind() {
  previous_ = {};
  next_block_ = 0;
  unread_ = {};
}

void Spool::Thread::read(std::vector<Record>& batch) {
  batch.clear();
  if (unread_.empty() && next_block_ < blocks_.size()) {
    spool_.load(blocks_[next_block_++], block_);
    unread_ = block_;
  } else if (unread_.empty() && next_block_ == blocks_.size()) {
    ++next_block_;
    unread_ = tail_;
  }
  const auto next = [&] { return take_varint(unread_).value_or(0); };
  Record& record = previous_;
  while (!unread_.empty() && batch.size() < kBatch) {
    const unsigned head = static_cast<unsigned char>(unread_.front());
    unread_.remove_prefix(1);
    record.op = static_cast<Operation>(head & kOperationMask);
    if (has_address(record.op)) record.address += unzigzag(next());
    if ((head & kNewSize) != 0) record.size = next();
    record.delay = (head & kHasDelay) != 0 ? next() : 0;
    if ((head & kNewEarliest) != 0) record.earliest += static_cast<Time>(unzigzag(next()));
    record.instructions = (head & kInstructions) != 0 ? next() : 0;
    batch.push_back(record);
  }
}

std::streamoff Spool::store(const std::string& block) {
  if (!file_.is_open()) {
    file_.open(path_, std::ios::in | std::ios::out | std::ios::trunc | std::ios::binary);
    std::remove(path_.c_str());  // It lasts while it is open, so a killed run leaves nothing.
  }
  const std::streamoff place = size_;
  const auto size = static_cast<std::uint32_t>(block.size());
  file_.write(reinterpret_cast<const char*>(&size), sizeof size).write(block.data(), size).flush();
  check();
  size_ += sizeof size + size;
  return place;
}

void Spool::load(std::streamoff place, std::string& block) {
  std::uint32_t size = 0;
  file_.seekg(place).read(reinterpret_cast<char*>(&size), sizeof size);
  block.resize(size);
  file_.read(block.data(), size);
  check();
}

void Spool::check() const {
  if (!file_)
    throw Error("cannot use the temporary file " + path_ + "; set TMPDIR to a disk with room");
}

}  // namespace xpsim::trace
