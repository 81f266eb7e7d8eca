#include "media/flash.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernel/direct_map.h"
#include "media/flash_log.h"

namespace xpsim {

Flash::Flash(Context& context, const FlashParameters& parameters,
             std::optional<std::uint64_t> cache_line, Seed seed)
    : Tier(parameters.capacity, /*persistent=*/true),
      context_(context),
      parameters_(parameters),
      behind_cache_(cache_line.has_value()),
      line_(std::max(cache_line.value_or(kLineBytes), parameters.sector)),
      grain_(std::min(cache_line.value_or(kLineBytes), parameters.page)),
      request_sectors_(static_cast<int>(std::max<std::uint64_t>(grain_ / parameters.sector, 1))),
      page_sectors_(static_cast<int>(parameters.page / parameters.sector)),
      random_(seed.stream()),
      valid_(valid_share({{double(capacity()) * parameters.rewritten, 1, false}}, spare_bytes())),
      channels_(parameters.channels),
      chips_(channels_.size() * parameters.chips),
      chip_count_(chips_.size()),
      buffer_room_(static_cast<int>(parameters.write_buffer / parameters.sector)) {
  for (std::size_t number = 0; number < chips_.size(); ++number) {
    Chip& chip = chips_[number];
    chip.flash = this;
    chip.channel = &channels_[number % channels_.size()];
    chip.pages_left = 1 + static_cast<int>(random_.below(parameters.block_pages));
  }
}

void Flash::assume(const Habits& habits, Location memory, int devices) {
  valid_ =
      valid_share(habits.rewritings(memory.memory, memory.home, line_), spare_bytes() * devices);
  // Each chip is anywhere in its cycle of copies.
  for (Chip& chip : chips_) {
    chip.moving = static_cast<int>(random_.below(page_sectors_));
    chip.room = (page_sectors_ - chip.moving) % page_sectors_;
  }
}

void Flash::access(Packet& packet) {
  Job& job = relay_.open(packet);
  // A write of less than a sector has to read the rest.
  const bool reads = job.is_read() || grain_ < parameters_.sector;
  relay_.at(context_.now() + parameters_.latency, job, reads ? &Flash::read : &Flash::write);
}

void Flash::read(Job& job) {
  const std::uint64_t page = job.request.address / parameters_.page;
  Chip& chip = chips_[direct_map(page, chip_count_)];
  chip.reads.push(
      {page, &relay_.wait_for_call(job, job.is_read() ? &Flash::answer : &Flash::write, "chip")});
  if (!chip.busy) choose(chip);
}

void Flash::write(Job& job) {
  if (buffer_room_ < request_sectors_) {
    waiting_writes_.raise(context_.now());
    return awaiting_buffer_.push(&relay_.wait_for_call(job, &Flash::enter_buffer));
  }
  enter_buffer(job);
  hand_out_pages();
}

void Flash::enter_buffer(Job& job) {
  buffer_room_ -= request_sectors_;
  unclaimed_ += request_sectors_;
  written_sectors_ += request_sectors_;
  answer(job);
}

void Flash::answer(Job& job) { relay_.answer(job, context_.now()); }

void Flash::hand_out_pages() {
  for (std::size_t left = chips_.size(); left > 0 && unclaimed_ >= page_sectors_; --left) {
    Chip& chip = chips_[next_writer_++ % chip_count_];
    if (!chip.busy) choose(chip);
  }
}

void Flash::choose(Chip& chip) {
  if (chip.reader != nullptr)
    context_.events.schedule(*std::exchange(chip.reader, nullptr), context_.now());
  if (!chip.reads.empty()) {
    const auto [page, reader] = chip.reads.pop();
    chip.reader = reader;
    read_sectors_ += request_sectors_;
    sense(chip, request_sectors_, page);
  } else if (!go_on_writing(chip) && std::exchange(chip.busy, false)) {
    busy_chips_.lower(context_.now());
  }
}

bool Flash::go_on_writing(Chip& chip) {
  if (!chip.has_page) {
    if (unclaimed_ < page_sectors_) return false;
    unclaimed_ -= page_sectors_;
    chip.has_page = true;
  }
  while (true) {
    if (chip.moving >= page_sectors_) {
      chip.moving -= page_sectors_;
      ++copied_pages_;
      program(chip, &Flash::choose);
      return true;
    }
    if (chip.room >= page_sectors_) {
      chip.room -= page_sectors_;
      program(chip, &Flash::free_buffer);
      return true;
    }
    if (chip.pages_left == 0) {
      chip.pages_left = parameters_.block_pages;
      ++erases_;
      chip.erasing = parameters_.erase_time;
    }
    if (chip.erasing > 0) {
      const Time stretch = std::min(chip.erasing, parameters_.erase_pause);
      chip.erasing -= stretch;
      after(context_.now() + stretch, chip, &Flash::choose);
      return true;
    }
    --chip.pages_left;
    int valid = 0;
    for (int sector = 0; sector < page_sectors_; ++sector)
      valid += random_.uniform() < valid_ ? 1 : 0;
    chip.room += page_sectors_ - valid;
    chip.moving += valid;
    if (valid > 0) {
      sense(chip, valid, kNoPage);
      return true;
    }
  }
}

void Flash::sense(Chip& chip, int sectors, std::uint64_t page) {
  const bool in_register = std::exchange(chip.sensed, page) == page && page != kNoPage;
  senses_ += in_register ? 0 : 1;
  chip.sending = sectors;
  after(context_.now() + (in_register ? 0 : parameters_.read_time), chip, &Flash::send);
}

void Flash::send(Chip& chip) {
  const Time transfer = transfer_time(chip.sending);
  after(chip.channel->book(context_.now(), transfer) + transfer, chip, &Flash::choose);
}

void Flash::program(Chip& chip, void (Flash::*next)(Chip&)) {
  ++programs_;
  chip.sensed = kNoPage;
  const Time transfer = transfer_time(page_sectors_);
  after(chip.channel->book(context_.now(), transfer) + transfer + parameters_.program_time, chip,
        next);
}

void Flash::free_buffer(Chip& chip) {
  chip.has_page = false;
  buffer_room_ += page_sectors_;
  while (!awaiting_buffer_.empty() && buffer_room_ >= request_sectors_) {
    waiting_writes_.lower(context_.now());
    awaiting_buffer_.pop()->fire();
  }
  // Other chips come first, so that a small buffer still wears all of them.
  hand_out_pages();
  choose(chip);
}

void Flash::after(Time time, Chip& chip, void (Flash::*next)(Chip&)) {
  if (!std::exchange(chip.busy, true)) busy_chips_.raise(context_.now());
  chip.next = next;
  context_.events.schedule(chip, time);
}

Time Flash::transfer_time(int sectors) const {
  return std::llround(sectors * double(parameters_.sector) / parameters_.channel_rate *
                      kNanosecond);
}

Time Flash::idle_latency(const Request& request) const {
  const bool reads = request.command == Command::kRead || grain_ < parameters_.sector;
  return context_.round_trip(request.command) + parameters_.latency +
         (reads ? parameters_.read_time + transfer_time(request_sectors_) : 0);
}

void Flash::report(Report& report) const {
  const Time now = report.now();
  const std::uint64_t page = parameters_.page;
  report.total("flash.read_bytes", "B", "Sectors that requests read from the flash",
               read_sectors_ * parameters_.sector);
  report.total("flash.write_bytes", "B", "Sectors that requests write to the flash",
               written_sectors_ * parameters_.sector);
  report.total("flash.program_bytes", "B", "Pages programmed", programs_ * page);
  report.total("flash.copy_bytes", "B", "Those of them that garbage collection copies",
               copied_pages_ * page);
  report.total("flash.senses", "count", "Pages read from the cells", senses_);
  report.total("flash.erases", "count", "Blocks erased", erases_);
  report.average("flash.chip_utilisation", "ratio", "Share of the flash chips that are busy",
                 busy_chips_.integral(now) / static_cast<Time>(chips_.size()));
  Time carrying = 0;
  for (const Resource& channel : channels_) carrying += channel.busy(now);
  report.average("flash.channel_utilisation", "ratio", "Share of the flash channels that are busy",
                 carrying / static_cast<Time>(channels_.size()));
  report.average("flash.waiting_writes", "count", "Writes that wait for the flash's write buffer",
                 waiting_writes_.integral(now));
  const auto lines = static_cast<std::int64_t>(parameters_.sector / kLineBytes);
  const auto held =
      static_cast<std::int64_t>(parameters_.write_buffer / parameters_.sector) - buffer_room_;
  report.backlog("the flash's write buffer", held * lines, written_sectors_ * lines);

  // An erase is rare, so each page that is programmed bears its share of one.
  if (!behind_cache_) report.start_memory(read_sectors_ + written_sectors_);
  const auto programmed = static_cast<double>(programs_ * page);
  report.energy(
      "flash", "Spent on reading, programming and erasing flash",
      double(senses_ * page) * parameters_.read_energy + programmed * parameters_.write_energy);
  report.idle_power("flash", "Spent on the flash's controller", parameters_.idle_power);
  report.buffer("flash", "Data that the flash's write buffer can hold", parameters_.write_buffer);
  report.wear("flash", {programmed / (double(capacity()) + spare_bytes()) / parameters_.endurance});
}

}  // namespace xpsim
