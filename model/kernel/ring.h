// A queue in a circular array. It grows until it has seen its longest backlog, then never again.
#pragma once

#include <cassert>
#include <cstddef>
#include <utility>
#include <vector>

namespace xpsim {

constexpr std::size_t power_of_two_above(std::size_t value) {
  std::size_t power = 1;
  while (power <= value) power *= 2;
  return power;
}

template <typename T>
class Ring {
 public:
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t size() const { return size_; }
  /// Counted from the oldest.
  T& operator[](std::size_t index) { return items_[(head_ + index) & mask_]; }
  const T& operator[](std::size_t index) const { return items_[(head_ + index) & mask_]; }
  T& front() { return (*this)[0]; }

  void push(const T& item) {
    if (size_ > mask_) grow();
    (*this)[size_++] = item;
  }

  T pop() {
    assert(!empty());
    --size_;
    return items_[head_++ & mask_];
  }

  /// Removes one item and keeps the others in order.
  T take(std::size_t index) {
    const T item = (*this)[index];
    for (; index > 0; --index) (*this)[index] = (*this)[index - 1];
    pop();
    return item;
  }

 private:
  [[gnu::cold, gnu::noinline]] void grow() {
    std::vector<T> larger(2 * size_);
    for (std::size_t index = 0; index < size_; ++index) larger[index] = (*this)[index];
    items_ = std::move(larger);
    head_ = 0;
    mask_ = items_.size() - 1;
  }

  std::vector<T> items_ = std::vector<T>(16);
  std::size_t mask_ = 15;
  std::size_t head_ = 0;
  std::size_t size_ = 0;
};

}  // namespace xpsim
