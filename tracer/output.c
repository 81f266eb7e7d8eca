// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer.h"
// The line above must come first.
#include "pub_tool_libcassert.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

// These belong to Valgrind's core, which has no public way to do either.
extern Int VG_(safe_fd)(Int file);
extern Int VG_(fcntl)(Int file, Int command, Addr argument);

enum { kEvents = (kPacketBytes - sizeof(struct TracerPacket)) / sizeof(struct TracerEvent) };

struct Work pending;

static Int pipe_file;
static struct {
  struct TracerPacket header;
  struct TracerEvent events[kEvents];
} packet = {.header.thread = 1};
static UInt used;

static void give_up(void) {
  VG_(fmsg)("xpsim no longer listens\n");
  VG_(exit)(1);
}

void open_output(const HChar* path) {
  // Opened to block, it would wait for ever if xpsim has gone.
  const Int file = VG_(fd_open)(path, VKI_O_WRONLY | VKI_O_NONBLOCK, 0);
  if (file < 0) give_up();
  VG_(fcntl)(file, VKI_F_SETFL, 0);
  pipe_file = VG_(safe_fd)(file);  // There the program cannot close it.
}

void flush_output(void) {
  if (used == 0) return;
  packet.header.process = VG_(getpid)();
  packet.header.bytes = sizeof packet.header + used * sizeof(struct TracerEvent);
  Int written;
  do {
    written = VG_(write)(pipe_file, &packet, packet.header.bytes);
  } while (written == -VKI_EINTR);
  if (written != (Int)packet.header.bytes) give_up();
  used = 0;
}

void report_work(void) {
  const struct Work work = pending;
  pending = (struct Work){0, 0};
  if (work.instructions > 0) emit(kEventWork, work.instructions, work.cycles, 0);
}

void switch_to(ThreadId thread) {
  if (thread == packet.header.thread) return;
  report_work();
  flush_output();
  packet.header.thread = thread;
}

void emit(enum TracerKind kind, ULong value, UInt site, UInt extra) {
  if ((pending.instructions | pending.cycles) > UINT8_MAX) report_work();
  if (used == kEvents) flush_output();
  packet.events[used++] =
      (struct TracerEvent){value, site, pending.instructions, pending.cycles, kind, extra};
  pending = (struct Work){0, 0};
}

void emit_with(enum TracerKind kind, ULong value, UInt site, const void* data, SizeT bytes,
               const HChar* text, SizeT text_bytes) {
  const SizeT unit = sizeof(struct TracerEvent);
  text_bytes = VG_MIN(text_bytes, (kEvents - 2) * unit - bytes);
  const UInt units = (bytes + text_bytes) / unit + 1;  // The text always ends with a zero.
  report_work();
  if (used + 1 + units > kEvents) flush_output();
  emit(kind, value, site, units);
  HChar* const into = VG_(memset)(&packet.events[used], 0, units * unit);
  VG_(memcpy)(into, data, bytes);
  VG_(memcpy)(into + bytes, text, text_bytes);
  used += units;
}
