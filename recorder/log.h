// One thread's lines of the trace. They go straight into a mapped file, so none is lost when the
// program forks, execs, calls _exit or is killed. Unused bytes of the file are zero.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace recorder {

class Log {
 public:
  /// The time since the thread's previous call ended becomes the next line's delay.
  void begin_call(std::int64_t time);
  void end_call(std::int64_t time) { last_call_ended_ = time; }

  /// A size of 0 makes a line without an address.
  void write(std::string_view operation, std::uint64_t address = 0, std::uint64_t size = 0,
             std::string_view comment = {});

 private:
  bool map_window();

  enum class State : std::uint8_t { kNew, kOpen, kFailed };
  State state_ = State::kNew;
  unsigned thread_ = 0;
  std::size_t windows_ = 0;
  char* window_ = nullptr;
  std::size_t used_ = 0;
  std::int64_t last_call_ended_ = 0;
  std::int64_t delay_ = 0;
};

}  // namespace recorder
