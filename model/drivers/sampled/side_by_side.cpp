#include "drivers/sampled/side_by_side.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <exception>
#include <future>
#include <vector>

namespace xpsim {
namespace {

constexpr std::chrono::milliseconds kTimeBetweenPolls{10};

/// Ends a task whose result nobody wants any more.
struct Abandoned : std::exception {};

}  // namespace

void side_by_side(int count, int cores, const Poll& poll,
                  const std::function<void(int, const Poll&)>& task) {
  std::atomic<int> next = 1;
  std::atomic<bool> failed = false;
  const Poll give_up = [&] {
    if (failed) throw Abandoned();
  };
  const auto take_tasks = [&](const Poll& own_poll) {
    for (int number = next++; number < count && !failed; number = next++) task(number, own_poll);
  };
  const auto help = [&] {
    try {
      take_tasks(give_up);
    } catch (const Abandoned&) {
      return;
    } catch (...) {
      failed = true;
      throw;
    }
  };

  // Their destructors wait for the threads.
  std::vector<std::future<void>> helpers;
  try {
    for (int more = std::min(count, cores) - 1; more > 0; --more) {
      helpers.push_back(std::async(std::launch::async, help));
    }
    task(0, poll);
    take_tasks(poll);
    for (std::future<void>& helper : helpers) {
      while (helper.wait_for(kTimeBetweenPolls) == std::future_status::timeout) {
        if (poll) poll();
      }
      helper.get();
    }
  } catch (...) {
    failed = true;
    throw;
  }
}

}  // namespace xpsim
