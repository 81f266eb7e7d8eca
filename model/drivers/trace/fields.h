// Takes one line of a text trace apart. Fields are separated by blanks, or by the commas,
// semicolons and quotes that a spreadsheet adds. `#` starts a comment. Letter case is ignored.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "drivers/trace/record.h"

namespace xpsim::trace {

/// A field is not what the format has in that place.
struct BadField {
  const char* field;  ///< Null if the line as a whole is at fault.
  const char* expected;
  bool comma = false;  ///< The field is a number that goes on after a comma.
};

/// What was found and what was expected, in printable characters.
std::string describe(const BadField& fault);

/// Whether the line holds nothing but separators and a comment.
bool is_blank(const char* line);

namespace characters {

// Letters are 1 to 26, so that a word of up to 12 of them packs into one integer.
enum Kind : std::uint8_t {
  kOther = 0,
  kDash = 27,
  kUnderscore,
  kBlank,
  kComma,
  kSemicolon,
  kQuote,
  kEnd
};
constexpr std::uint8_t kNoDigit = 255;

struct Tables {
  std::array<std::uint8_t, 256> kind{};
  std::array<std::uint8_t, 256> digit{};
};

constexpr Tables make_tables() {
  Tables tables;
  for (auto& digit : tables.digit) digit = kNoDigit;
  for (std::uint8_t i = 0; i < 10; ++i) tables.digit['0' + i] = i;
  for (std::uint8_t i = 0; i < 6; ++i) tables.digit['a' + i] = tables.digit['A' + i] = 10 + i;
  for (std::uint8_t i = 0; i < 26; ++i) tables.kind['a' + i] = tables.kind['A' + i] = 1 + i;
  tables.kind['-'] = kDash;
  tables.kind['_'] = kUnderscore;
  tables.kind[' '] = tables.kind['\t'] = kBlank;
  tables.kind[','] = kComma;
  tables.kind[';'] = kSemicolon;
  tables.kind['"'] = kQuote;
  tables.kind['\n'] = tables.kind['\r'] = tables.kind['#'] = kEnd;
  return tables;
}

inline constexpr Tables kTables = make_tables();
constexpr unsigned kind(char c) { return kTables.kind[static_cast<unsigned char>(c)]; }
constexpr unsigned digit(char c) { return kTables.digit[static_cast<unsigned char>(c)]; }
constexpr bool is_letter(char c) { return kind(c) != kOther && kind(c) < kDash; }

}  // namespace characters

/// What Fields::letters() returns for this text, for use as a `case` label.
constexpr std::uint64_t word(std::string_view text) {
  std::uint64_t packed = 0;
  for (const char c : text) packed = (packed << 5U) | characters::kind(c);
  return packed;
}

/// A cursor in a line that ends with a newline. Methods that take `expected` read a whole field
/// and throw BadField if they cannot; the others read a piece of one, and finish() ends it.
class Fields {
 public:
  explicit Fields(const char* line) : at_(line), field_(line) {
    if (characters::kind(*at_) >= characters::kBlank) skip_gap();
    separators_ = 0;
    after_empty_cell_ = nullptr;
  }

  [[nodiscard]] const char* position() const { return at_; }
  [[nodiscard]] bool done() const { return characters::kind(*at_) == characters::kEnd; }
  [[nodiscard]] bool at_digit() const { return characters::digit(*at_) < 10; }
  [[nodiscard]] bool at_hex_prefix() const {
    return at_[0] == '0' && (at_[1] == 'x' || at_[1] == 'X');
  }
  [[noreturn]] void fail(const char* expected) const {
    throw BadField{field_, expected, at_stray_comma()};
  }

  bool take(char c) {
    if (*at_ != c) return false;
    ++at_;
    return true;
  }

  std::uint64_t letters() {
    const char* const start = at_;
    std::uint64_t packed = 0;
    for (; characters::kind(*at_) - 1 < characters::kUnderscore; ++at_) {
      packed = (packed << 5U) | characters::kind(*at_);
    }
    return at_ - start <= 12 ? packed : ~std::uint64_t{0};
  }

  /// What is left of the field, such as a number's unit.
  std::string_view rest_of_field() {
    const char* const start = at_;
    while (characters::kind(*at_) < characters::kBlank) ++at_;
    return {start, static_cast<std::size_t>(at_ - start)};
  }

  template <unsigned kBase>
  std::uint64_t digits(const char* expected) {
    constexpr std::ptrdiff_t kAlwaysFit = kBase == 16 ? 16 : 19;
    const char* end = at_;
    std::uint64_t value = 0;
    for (; characters::digit(*end) < kBase; ++end) value = value * kBase + characters::digit(*end);
    if (end == at_) fail(expected);
    if (end - at_ > kAlwaysFit && overflows(at_, kBase)) fail("a number that fits 64 bits");
    at_ = end;
    return value;
  }

  /// Ends a field and moves to the next.
  void finish(const char* expected) {
    if (*at_ == ' ' && characters::kind(at_[1]) < characters::kBlank) {
      field_ = ++at_;
      separators_ |= kBlanks;
    } else if (done()) {
      field_ = at_;
    } else if (characters::kind(*at_) >= characters::kBlank && !at_stray_comma()) {
      skip_gap();
    } else {
      fail(expected);
    }
  }

  std::uint64_t decimal(const char* expected, std::uint64_t limit = ~std::uint64_t{0}) {
    const std::uint64_t value = digits<10>(expected);
    if (value > limit) fail(expected);
    finish(expected);
    return value;
  }

  /// With or without 0x.
  std::uint64_t hex_digits(const char* expected) {
    if (at_hex_prefix()) at_ += 2;
    return digits<16>(expected);
  }

  std::uint64_t hex(const char* expected) {
    const std::uint64_t value = hex_digits(expected);
    finish(expected);
    return value;
  }

  /// Decimal, or hex with 0x.
  std::uint64_t number(const char* expected) {
    return at_hex_prefix() ? hex(expected) : decimal(expected);
  }

  /// How many hex digits come next.
  [[nodiscard]] std::ptrdiff_t hex_length() const {
    const char* end = at_;
    while (characters::digit(*end) < 16) ++end;
    return end - at_;
  }

  /// Passes over a field of exactly `count` hex digits, if that is what comes next.
  bool take_hex_field(std::ptrdiff_t count) {
    if (hex_length() != count || characters::kind(at_[count]) < characters::kBlank) return false;
    at_ += count;
    finish("");
    return true;
  }

  /// Passes over a field of any number of hex digits, with or without 0x.
  void skip_hex(const char* expected) {
    if (at_hex_prefix()) at_ += 2;
    const std::ptrdiff_t count = hex_length();
    if (count == 0) fail(expected);
    at_ += count;
    finish(expected);
  }

  void skip_rest() {
    while (!done()) ++at_;
  }

  /// The rest of the line may have another separator between its fields.
  void change_separator() { separators_ = 0; }

  /// The next field says what it is, so cells before it may be empty.
  void allow_empty_cells() {
    if (after_empty_cell_ == field_) after_empty_cell_ = nullptr;
  }

  /// Requires that what ends the line is a comment, and not a spreadsheet's error such as #REF!.
  void check_comment() const {
    if (*at_ == '#' && is_failed_formula(at_)) {
      throw BadField{nullptr, "a value in place of a spreadsheet's error"};
    }
  }

  /// Requires the end of the line.
  void end() const {
    if (!done()) fail("the end of the line");
    if (after_empty_cell_ != nullptr) throw BadField{nullptr, "a value in each cell of the row"};
    if ((separators_ & (separators_ - 1)) != 0) {
      throw BadField{nullptr, "blanks, commas or semicolons between the fields, but no mixture"};
    }
  }

 private:
  static constexpr unsigned kBlanks = 1;
  static constexpr unsigned kCommas = 2;
  static constexpr unsigned kSemicolons = 4;

  static bool overflows(const char* at, unsigned base);
  static bool is_failed_formula(const char* at);

  /// Whether a comma comes next that is part of a number, as in "load 1,024" or "load;0;1,5us".
  [[nodiscard]] bool at_stray_comma() const {
    return *at_ == ',' && (quoted_ || (separators_ & ~kCommas) != 0) && at_ != field_ &&
           characters::digit(at_[-1]) < 10 && characters::digit(at_[1]) < 10;
  }

  void skip_gap() {
    unsigned separator = kBlanks;
    bool empty_cell = false;
    for (;; ++at_) {
      const unsigned kind = characters::kind(*at_);
      if (kind < characters::kBlank || kind == characters::kEnd) break;
      if (kind == characters::kQuote) quoted_ = !quoted_;
      if (kind == characters::kComma || kind == characters::kSemicolon) {
        if (quoted_) throw BadField{nullptr, "no comma or semicolon inside quotes"};
        empty_cell = separator != kBlanks;
        separator = kind == characters::kComma ? kCommas : kSemicolons;
      }
    }
    field_ = at_;
    if (done()) return;
    separators_ |= separator;
    if (empty_cell && after_empty_cell_ == nullptr) after_empty_cell_ = at_;
  }

  const char* at_;
  const char* field_;
  const char* after_empty_cell_ = nullptr;
  unsigned separators_ = 0;
  bool quoted_ = false;
};

}  // namespace xpsim::trace
