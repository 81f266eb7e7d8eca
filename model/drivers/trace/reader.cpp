#include "drivers/trace/reader.h"

#include <algorithm>
#include <utility>

#include "drivers/trace/detection.h"

namespace xpsim::trace {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

/// Whether a line is of Ramulator 2's ReadWriteTrace: `R 0,1,2,100,32`.
bool has_address_vector(const char* line) {
  try {
    Fields fields(line);
    const std::uint64_t letter = fields.letters();
    if (*fields.position() == ',') return false;
    fields.finish("");
    fields.digits<10>("");
    return (letter == word("r") || letter == word("w")) && fields.take(',');
  } catch (const BadField&) {
    return false;
  }
}

}  // namespace

Reader::Reader(Input input, const std::string& format, double cycle_ns)
    : input_(std::move(input)), cycle_ns_(cycle_ns) {
  text_.guessed = format.empty();
  if (!text_.guessed) use(format_named(format));
  fetch(kMaxLineBytes);
  if (const std::string_view name = text_.guessed ? ChampSimDecoder::detect(buffer_) : format;
      starts_with(name, "champsim")) {
    use(format_named(name));
    instructions_.emplace(name);
    return;
  }
  const bool binary = starts_with(buffer_, PacketDecoder::kMagic);
  if (!text_.guessed && binary != (format_->parse == nullptr)) {
    throw Error(name() + (binary ? ": a gem5 packet trace, not " + format
                                 : ": expected a packet trace, which starts with 'gem5'"));
  }
  if (binary) {
    taken_ = PacketDecoder::kMagic.size();
    use(format_named("gem5"));
    return;
  }
  if (starts_with(buffer_, kByteOrderMark)) taken_ = kByteOrderMark.size();
  if (text_.guessed) detect();
}

void Reader::read(std::vector<Record>& batch) {
  batch.clear();
  if (format_->parse != nullptr) {
    read_lines(batch);
  } else {
    read_binary(batch);
  }
}

/// Drops what was taken, and fetches until the buffer holds more than `bytes` or the file ends.
void Reader::fetch(std::size_t bytes) {
  buffer_.erase(0, std::exchange(taken_, 0));
  while (!ended_ && buffer_.size() <= bytes) {
    const std::size_t before = buffer_.size();
    input_.fetch(buffer_);
    ended_ = buffer_.size() == before;
  }
}

/// Points `text_` at as many whole lines as the longest line may fill. False at the file's end.
bool Reader::next_lines() {
  if (!ended_ && buffer_.size() - taken_ <= kMaxLineBytes) fetch(kMaxLineBytes);
  if (taken_ == buffer_.size()) return false;
  if (ended_ && buffer_.back() != '\n') buffer_ += '\n';
  const std::string_view rest = std::string_view(buffer_).substr(taken_);
  std::size_t last = rest.substr(0, kMaxLineBytes).find_last_of("\r\n");
  if (last == std::string_view::npos) {
    throw Error(place() + "longer than the limit of 64 KiB; expected a line of a trace");
  }
  if (rest.substr(last, 2) == "\r\n") ++last;
  text_.at = rest.data();
  text_.end = rest.data() + last + 1;
  taken_ += last + 1;
  return true;
}

void Reader::detect() {
  for (;; text_.next_line(text_.at)) {
    if (text_.at == text_.end && !next_lines()) throw Error(name() + ": the trace is empty");
    if (!is_blank(text_.at)) break;
  }
  taken_ = static_cast<std::size_t>(text_.at - buffer_.data());
  next_lines();  // A whole sample, however many comments came before.
  const std::vector<const Format*> fitting = formats_that_fit(text_);
  if (fitting.empty()) throw unrecognised();
  if (fitting.size() > 1) {
    std::string names;
    for (const Format* format : fitting) {
      if (!names.empty()) names += format == fitting.back() ? " or " : ", ";
      names += describe(*format);
    }
    throw Error(place() + "this could be " + names + "; say which with --format");
  }
  use(*fitting.front());
}

void Reader::use(const Format& format) {
  format_ = &format_in_file(format, name());
  const bool overridden = cycle_ns_ > 0 && format.cycle_ns > 0;
  text_.cycle = (overridden ? cycle_ns_ : format.cycle_ns) * kNanosecond;
}

void Reader::read_lines(std::vector<Record>& batch) {
  while (batch.empty() && (text_.at != text_.end || next_lines())) {
    try {
      format_->parse(text_, batch);
    } catch (const BadField& fault) {
      if (!text_.guessed || format_->superset.empty()) throw explain(fault);
      // The sample did not tell the two apart, but this line may.
      const Format& superset = format_named(format_->superset);
      if (formats_that_fit_line(text_) != std::vector{&superset}) throw explain(fault);
      use(superset);
    }
  }
}

void Reader::read_binary(std::vector<Record>& batch) {
  for (;;) {
    std::string_view bytes = std::string_view(buffer_).substr(taken_);
    try {
      if (instructions_) {
        instructions_->decode(bytes, batch);
      } else {
        packets_.decode(bytes, batch);
      }
    } catch (const Error& error) {
      throw Error(place() + error.what());
    }
    taken_ = buffer_.size() - bytes.size();
    if (batch.empty() && ended_ && bytes.empty() && instructions_) instructions_->finish(batch);
    if (!batch.empty() || (ended_ && bytes.empty())) return;
    if (ended_) throw Error(place() + "the file ends in the middle of it");
    fetch(bytes.size());
  }
}

std::string Reader::place() const {
  if (format_ == nullptr || format_->parse != nullptr) {
    return name() + ":" + std::to_string(text_.line) + ": ";
  }
  if (instructions_)
    return name() + ": instruction " + std::to_string(instructions_->next()) + ": ";
  const std::uint64_t packet = packets_.message();
  return name() + (packet == 0 ? ": header: " : ": packet " + std::to_string(packet) + ": ");
}

Error Reader::explain(const BadField& fault) const {
  if (has_address_vector(text_.at)) return unrecognised();
  std::string message = place() + describe(fault) + " (" + std::string(format_->name) +
                        " format: " + std::string(format_->shape) + ")";
  // A line can fit another format by chance, which is of no interest if the file chose this one.
  const auto others = formats_that_fit_line(text_);
  if (!text_.guessed && !others.empty()) message += ". The line fits " + describe(*others.front());
  return Error{message};
}

Error Reader::unrecognised() const {
  if (has_address_vector(text_.at)) {
    return Error{place() +
                 "a line of Ramulator 2's ReadWriteTrace, which holds a vector of DRAM coordinates "
                 "and no address; expected flat addresses, as in 'LD 0x1f40' and 'ST 0x1f80'"};
  }
  constexpr std::size_t kShown = 60;
  std::string shown;
  for (const char* at = text_.at; *at != '\n' && *at != '\r'; ++at) {
    if (*at == '\0') return Error{place() + "binary data; expected a trace, plain, gzip or xz"};
    const char plain = *at == '\t' ? ' ' : *at;
    if (shown.size() < kShown) shown += plain >= ' ' && plain <= '~' ? plain : '?';
  }
  return Error{place() + "'" + shown + "' fits no trace format. " + near_miss(text_)};
}

}  // namespace xpsim::trace
