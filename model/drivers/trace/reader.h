// Reads a trace file, in any format and in constant memory, from the chunks that a caller supplies.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "drivers/trace/champsim.h"
#include "drivers/trace/fields.h"
#include "drivers/trace/formats.h"
#include "drivers/trace/packets.h"
#include "drivers/trace/record.h"

namespace xpsim::trace {

struct Input {
  std::string name;  ///< For messages.
  /// Appends some of the file's next bytes; none at its end.
  std::function<void(std::string& bytes)> fetch;
};

class Reader final : public Source {
 public:
  /// Detects the format if none is named. A `cycle_ns` of 0 is the format's usual cycle.
  explicit Reader(Input input, const std::string& format = "", double cycle_ns = 0);
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  /// Throws Error, with the file and line, for what it cannot read.
  void read(std::vector<Record>& batch) override;

  [[nodiscard]] const std::string& name() const { return input_.name; }
  [[nodiscard]] const Format& format() const { return *format_; }
  [[nodiscard]] double cycle_ns() const { return text_.cycle / kNanosecond; }
  [[nodiscard]] const std::vector<Placement>& placements() const { return text_.placements; }
  [[nodiscard]] const Pins& pins() const { return text_.pins; }
  [[nodiscard]] std::uint64_t unnamed_packets() const { return text_.unnamed; }
  [[nodiscard]] std::uint64_t skipped_packets() const { return packets_.skipped(); }

 private:
  void fetch(std::size_t bytes);
  bool next_lines();
  void detect();
  void use(const Format& format);
  void read_lines(std::vector<Record>& batch);
  void read_binary(std::vector<Record>& batch);
  [[nodiscard]] std::string place() const;
  [[nodiscard]] Error explain(const BadField& fault) const;
  [[nodiscard]] Error unrecognised() const;

  Input input_;
  double cycle_ns_;
  const Format* format_ = nullptr;
  std::string buffer_;
  std::size_t taken_ = 0;  ///< Bytes of the buffer that are in `text_` or already decoded.
  bool ended_ = false;
  Text text_;
  PacketDecoder packets_;
  std::optional<ChampSimDecoder> instructions_;
};

}  // namespace xpsim::trace
