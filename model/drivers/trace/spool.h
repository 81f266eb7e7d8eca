// Sorts a trace by thread. All threads start together, wherever their lines stand in the file, so
// the whole trace is read first. It is packed to a few bytes a record and kept on disk.
#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "drivers/trace/record.h"

namespace xpsim::trace {

class Spool {
 public:
  /// Creates the file only if a thread outgrows one block.
  explicit Spool(std::string path) : path_(std::move(path)) {}
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;

  /// Throws Error for more than kMaxThreads threads, or if the disk is full.
  void add(const Record& record);

  [[nodiscard]] std::uint64_t records() const { return records_; }

  /// Each thread's records by its number. Add nothing after this.
  std::map<std::uint32_t, Source*> threads();

 private:
  class Thread final : public Source {
   public:
    explicit Thread(Spool& spool) : spool_(spool) {}
    void add(const Record& record);
    void rewind();
    void read(std::vector<Record>& batch) override;

   private:
    Spool& spool_;
    std::vector<std::streamoff> blocks_;  ///< Where its full blocks are in the file.
    std::string tail_;                    ///< The block after those.
    std::size_t next_block_ = 0;
    std::string block_;
    std::string_view unread_;
    Record previous_;  ///< A record is stored as its difference from this one.
  };

  std::streamoff store(const std::string& block);
  void load(std::streamoff place, std::string& block);
  void check() const;

  std::string path_;
  std::fstream file_;
  std::streamoff size_ = 0;
  std::uint64_t records_ = 0;
  std::map<std::uint32_t, Thread> threads_;
  std::map<std::uint32_t, Thread>::iterator latest_ = threads_.end();
};

}  // namespace xpsim::trace
