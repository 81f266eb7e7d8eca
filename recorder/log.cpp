#include "log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <charconv>

#include "session.h"

namespace recorder {
namespace {

constexpr std::size_t kWindowBytes = std::size_t{1} << 18U;
constexpr std::size_t kMaxLineBytes = 128;

}  // namespace

void Log::begin_call(std::int64_t time) {
  if (last_call_ended_ == 0) last_call_ended_ = epoch(time);
  delay_ += std::max<std::int64_t>(time - last_call_ended_, 0);
}

void Log::write(std::string_view operation, std::uint64_t address, std::uint64_t size,
                std::string_view comment) {
  if (state_ == State::kFailed) return;
  if ((window_ == nullptr || used_ + kMaxLineBytes > kWindowBytes) && !map_window()) {
    state_ = State::kFailed;
    return;
  }
  char* at = window_ + used_;
  const auto text = [&](std::string_view piece) { at = std::copy(piece.begin(), piece.end(), at); };
  const auto number = [&](std::string_view before, std::uint64_t value, int base = 10) {
    text(before);
    at = std::to_chars(at, window_ + kWindowBytes, value, base).ptr;
  };
  number("", thread_);
  text(" ");
  text(operation);
  if (size != 0) {
    number(" 0x", address, 16);
    number(" ", size);
  }
  if (delay_ != 0) {
    number(" ", delay_);
    text("ns");
    delay_ = 0;
  }
  text(comment);
  std::atomic_signal_fence(std::memory_order_release);  // A line with its newline is whole.
  text("\n");
  used_ = at - window_;
}

/// No descriptor stays open, since programs close and reuse them.
bool Log::map_window() {
  Path path;
  int file = -1;
  for (;; ++thread_) {
    if (!entry_path(path, "thread", thread_)) return false;
    const int create = state_ == State::kNew ? O_CREAT | O_EXCL : 0;
    file = open(path.data(), O_RDWR | O_CLOEXEC | create, 0600);
    if (file >= 0 || errno != EEXIST) break;
  }
  state_ = State::kOpen;
  if (window_ != nullptr) munmap(window_, kWindowBytes);
  const auto offset = static_cast<off_t>(windows_++ * kWindowBytes);
  void* window = MAP_FAILED;
  if (file >= 0) {
    errno = posix_fallocate(file, offset, kWindowBytes);
    if (errno == 0)
      window = mmap(nullptr, kWindowBytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
  }
  if (window == MAP_FAILED) give_up("cannot write the trace");
  if (file >= 0) close(file);
  window_ = static_cast<char*>(window);
  used_ = 0;
  return window != MAP_FAILED;
}

}  // namespace recorder
