// One thread's accesses as arrays that belong to the caller, read where they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "drivers/trace/record.h"

namespace xpsim::trace {

struct Column {
  const char* data = nullptr;
  std::ptrdiff_t stride = 0;  ///< In bytes. 0 repeats one value.
  char kind = 'u';            ///< As in numpy: 'u' unsigned, 'i' signed or 'f' floating.
  std::size_t bytes = 8;      ///< Of one value: 1, 2, 4 or 8.
};

class Columns final : public Source {
 public:
  std::string name;  ///< For messages.
  std::size_t length = 0;
  Column address, op, size, delay_ns, instructions, depends_on;

  /// Throws Error, with the column and index, for a value out of range.
  void read(std::vector<Record>& batch) override;

 private:
  template <typename Assign>
  void fill(std::vector<Record>& batch, const Column& column, const char* field,
            const char* expected, Assign assign) const;

  std::size_t next_ = 0;
};

}  // namespace xpsim::trace
