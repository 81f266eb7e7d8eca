#include "drivers/trace/spool.h"

#include <algorithm>
#include <cstdio>

#include "drivers/trace/varint.h"

namespace xpsim::trace {
namespace {

constexpr std::size_t kBlockBytes = std::size_t{1} << 15U;
constexpr std::size_t kPredictedSites = 2048;

// A record's first byte says which varints follow, or counts records that are just as predicted.
constexpr unsigned kSite = 0x01;
constexpr unsigned kShape = 0x02;
constexpr unsigned kStride = 0x04;
constexpr unsigned kDependency = 0x08;
constexpr unsigned kInstructions = 0x10;
constexpr unsigned kHasDelay = 0x20;
constexpr unsigned kEarliest = 0x40;
constexpr unsigned kRun = 0x80;
constexpr unsigned kLongestRun = 0xFF;

constexpr unsigned kOperationBits = 5;

/// Keeps small differences of either sign small.
std::uint64_t zigzag(std::uint64_t difference) { return (difference << 1U) ^ -(difference >> 63U); }
std::uint64_t unzigzag(std::uint64_t code) { return (code >> 1U) ^ -(code & 1U); }

std::uint64_t shape_of(const Record& record) {
  return (std::uint64_t{record.size} << kOperationBits) | static_cast<unsigned>(record.op);
}

}  // namespace

Spool::Predictor::Site& Spool::Predictor::enter(std::uint32_t site) {
  previous().successor = site;
  previous_ = site % kPredictedSites;
  if (previous_ >= sites_.size()) sites_.resize(kPredictedSites);
  return previous();
}

void Spool::add(const Record& record) {
  if (latest_ == threads_.end() || latest_->first != record.thread) {
    latest_ = threads_.try_emplace(record.thread).first;
    if (threads_.size() > kMaxThreads) throw Error("more threads than the limit of 1024");
  }
  Thread& thread = latest_->second;
  thread.add(record);
  if (thread.tail.size() >= kBlockBytes) {
    thread.blocks.push_back(store(thread.tail));
    thread.tail.clear();
    thread.in_run = false;
  }
}

void Spool::Thread::add(const Record& record) {
  ++records;
  unsigned head = record.site != predictor.previous().successor ? kSite : 0;
  Predictor::Site& site = predictor.enter(record.site);
  Record& last = site.last;
  const std::uint64_t stride = has_operand(record.op) ? record.address - last.address : site.stride;
  if (shape_of(record) != shape_of(last)) head |= kShape;
  if (stride != site.stride) head |= kStride;
  if (record.depends_on != last.depends_on) head |= kDependency;
  if (record.instructions != last.instructions || record.chain != last.chain) head |= kInstructions;
  if (record.delay != last.delay) head |= kHasDelay;
  if (record.earliest != last.earliest) head |= kEarliest;

  if (head == 0 && in_run && static_cast<unsigned char>(tail.back()) != kLongestRun) {
    tail.back() = static_cast<char>(tail.back() + 1);
  } else {
    tail.push_back(static_cast<char>(head == 0 ? kRun : head));
  }
  in_run = head == 0;
  if ((head & kSite) != 0) put_varint(tail, record.site);
  if ((head & kShape) != 0) put_varint(tail, shape_of(record));
  if ((head & kStride) != 0) put_varint(tail, zigzag(stride));
  if ((head & kDependency) != 0) put_varint(tail, record.depends_on);
  if ((head & kInstructions) != 0) {
    put_varint(tail, record.instructions);
    put_varint(tail, record.chain);
  }
  if ((head & kHasDelay) != 0) put_varint(tail, record.delay);
  if ((head & kEarliest) != 0) put_varint(tail, zigzag(record.earliest - last.earliest));

  const std::uint64_t address = has_operand(record.op) ? record.address : last.address;
  last = record;
  last.address = address;
  site.stride = stride;
}

void Spool::mark() {
  for (auto& [number, thread] : threads_) thread.marked = thread.records;
}

void Spool::cut() {
  for (auto at = threads_.begin(); at != threads_.end();) {
    at->second.records = at->second.marked;
    at = at->second.records == 0 ? threads_.erase(at) : std::next(at);
  }
  latest_ = threads_.end();
}

std::uint64_t Spool::records() const {
  std::uint64_t records = 0;
  for (const auto& [number, thread] : threads_) records += thread.records;
  return records;
}

class Spool::Reader final : public Source {
 public:
  Reader(Spool& spool, std::uint32_t number, const Thread& thread)
      : spool_(spool), number_(number), thread_(thread), left_(thread.records) {}

  void read(std::vector<Record>& batch) override {
    batch.resize(std::min<std::uint64_t>(left_, kBatch));
    left_ -= batch.size();
    for (Record& record : batch) decode(next_head(), record);
  }

 private:
  unsigned next_head() {
    if (run_ > 0) {
      --run_;
      return 0;
    }
    if (unread_.empty() && next_block_ < thread_.blocks.size()) {
      spool_.load(thread_.blocks[next_block_++], block_);
      unread_ = block_;
    } else if (unread_.empty()) {
      unread_ = thread_.tail;
    }
    const unsigned head = static_cast<unsigned char>(unread_.front());
    unread_.remove_prefix(1);
    if (head < kRun) return head;
    run_ = head - kRun;
    return 0;
  }

  // Copying a record just after a part of it was written stalls the computer that runs this. So the
  // copy comes first, and each change goes into both.
  void decode(unsigned head, Record& record) {
    const auto next = [&] { return take_varint(unread_).value_or(0); };
    const std::uint32_t number = (head & kSite) != 0 ? next() : predictor_.previous().successor;
    Predictor::Site& site = predictor_.enter(number);
    Record& last = site.last;
    record = last;
    record.site = number;
    record.thread = number_;
    if ((head & kShape) != 0) {
      const std::uint64_t shape = next();
      record.op = last.op = static_cast<Operation>(shape % (1U << kOperationBits));
      record.size = last.size = shape >> kOperationBits;
    }
    if ((head & kStride) != 0) site.stride = unzigzag(next());
    if (has_operand(last.op)) record.address = last.address += site.stride;
    if ((head & kDependency) != 0) record.depends_on = last.depends_on = next();
    if ((head & kInstructions) != 0) {
      record.instructions = last.instructions = next();
      record.chain = last.chain = next();
    }
    if ((head & kHasDelay) != 0) record.delay = last.delay = next();
    if ((head & kEarliest) != 0) {
      last.earliest += static_cast<Time>(unzigzag(next()));
      record.earliest = last.earliest;
    }
  }

  Spool& spool_;
  std::uint32_t number_;
  const Thread& thread_;
  std::uint64_t left_;
  std::size_t next_block_ = 0;
  std::string block_;
  std::string_view unread_;
  unsigned run_ = 0;
  Predictor predictor_;
};

Spool::Readers::Readers(Spool& spool) {
  for (const auto& [number, thread] : spool.threads_) {
    sources[number] = owned_.emplace_back(std::make_unique<Reader>(spool, number, thread)).get();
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
  const std::lock_guard lock(reading_);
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
