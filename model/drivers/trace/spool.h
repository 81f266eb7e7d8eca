// Sorts a trace by thread. All threads start together, wherever their lines stand in the file, so
// the whole trace is read first. It is kept on disk, as its differences from a prediction: a few
// bytes a record, and next to nothing for a loop that walks through arrays.
#pragma once

#include <cstdint>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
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

  /// Notes how far each thread has come. cut() drops all that was added after the last such call.
  void mark();
  void cut();

  [[nodiscard]] std::uint64_t records() const;

  /// One reading of all threads. Several may run at once; add nothing meanwhile.
  class Readers {
   public:
    explicit Readers(Spool& spool);
    std::map<std::uint32_t, Source*> sources;  ///< By the thread's number.

   private:
    std::vector<std::unique_ptr<Source>> owned_;
  };

 private:
  /// Expects each site to be followed by the same site as last time, and to do the same again
  /// with its address one stride further.
  class Predictor {
   public:
    struct Site {
      Record last;
      std::uint64_t stride = 0;
      std::uint32_t successor = 0;
    };

    Site& previous() { return sites_[previous_]; }
    Site& enter(std::uint32_t site);

   private:
    std::vector<Site> sites_ = std::vector<Site>(1);
    std::size_t previous_ = 0;
  };

  struct Thread {
    void add(const Record& record);

    std::vector<std::streamoff> blocks;  ///< Where its full blocks are in the file.
    std::string tail;                    ///< The block after those.
    bool in_run = false;                 ///< The tail ends with a count of predicted records.
    std::uint64_t records = 0;
    std::uint64_t marked = 0;
    Predictor predictor;
  };

  class Reader;

  std::streamoff store(const std::string& block);
  void load(std::streamoff place, std::string& block);
  void check() const;

  std::string path_;
  std::mutex reading_;
  std::fstream file_;
  std::streamoff size_ = 0;
  std::map<std::uint32_t, Thread> threads_;
  std::map<std::uint32_t, Thread>::iterator latest_ = threads_.end();
};

}  // namespace xpsim::trace
