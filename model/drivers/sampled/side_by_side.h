// Runs a few long tasks on several cores, so that the caller can still be interrupted.
#pragma once

#include <functional>

namespace xpsim {

using Poll = std::function<void()>;

/// Calls `task(number, poll)` once for each number below `count`, on at most `cores` threads. The
/// calling thread takes number 0, and only it calls the given `poll`, which may be empty. If that
/// or a task throws, the other threads stop at their next poll, and the exception is passed on.
void side_by_side(int count, int cores, const Poll& poll,
                  const std::function<void(int, const Poll&)>& task);

}  // namespace xpsim
