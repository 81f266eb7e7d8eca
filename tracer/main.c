// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer.h"
// The line above must come first.
#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcfile.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_machine.h"
#include "pub_tool_options.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vki.h"
#include "pub_tool_vkiscnums.h"

// Flags of mmap that Valgrind's headers lack. Only the dynamic loader uses the first.
enum { kMapDenyWrite = 0x800, kMapStack = 0x20000 };
enum { kLargeMappingGib = 8 };

// This belongs to Valgrind's core, which has no public way to choose it for each library.
extern Bool VG_(clo_read_inline_info);

static const HChar* pipe_path;
static const HChar* chosen_function;
static ULong last_fork;

// Mappings

static void emit_mapping(enum TracerKind kind, Addr start, struct TracerMapping mapping,
                         const HChar* name) {
  emit_with(kind, start, 0, &mapping, sizeof mapping, name, VG_(strlen)(name));
}

static void map(Addr start, SizeT size, enum TracerArea area) {
  emit_mapping(kEventMap, start, (struct TracerMapping){.size = size, .area = area}, "");
}

static void at_startup(Addr start, SizeT size, Bool readable, Bool writable, Bool executable,
                       ULong debug_info) {
  map(start, size, kAreaStatic);
}

static void after_brk(Addr start, SizeT size, ThreadId thread) { map(start, size, kAreaHeap); }

static void after_mmap(Addr start, SizeT size, UWord protection, UWord flags, UWord offset) {
  const NSegment* const segment = VG_(am_find_nsegment)(start);
  const HChar* name = segment != NULL ? VG_(am_get_filename)(segment) : NULL;
  if (name == NULL) name = "";
  size = VG_PGROUNDUP(size);
  if ((flags & VKI_MAP_ANONYMOUS) != 0 || segment == NULL || VG_STREQ(name, "/dev/zero")) {
    map(start, size,
        (flags & kMapStack) != 0        ? kAreaStack
        : (flags & VKI_MAP_SHARED) != 0 ? kAreaShared
        : (flags & VKI_MAP_FIXED) != 0  ? kAreaFixed
                                        : kAreaHeap);
  } else if ((flags & kMapDenyWrite) != 0 || (protection & VKI_PROT_EXEC) != 0 ||
             is_system_file(name)) {
    map(start, size, kAreaStatic);
  } else {
    const struct TracerMapping file = {size, kAreaFile, offset, segment->dev, segment->ino};
    emit_mapping(kEventMap, start, file, name);
  }
}

static Bool is_system_descriptor(Int file) {
  HChar link[32], path[32] = "";  // The start of the path is enough.
  VG_(sprintf)(link, "/proc/self/fd/%d", file);
  return VG_(readlink)(link, path, sizeof path - 1) > 0 && is_system_file(path);
}

static void explain_failed_mmap(SizeT size) {
  const SizeT gib = size >> 30;
  if (gib < kLargeMappingGib) return;
  VG_(umsg)("It could not map %lu GiB; Valgrind has room for about 60 GiB in all.\n", gib);
}

// System calls

static void before_call(ThreadId thread, UInt number, UWord* arguments, UInt count) {
  switch_to(thread);
  const UWord futex = arguments[1] & ~(VKI_FUTEX_PRIVATE_FLAG | VKI_FUTEX_CLOCK_REALTIME);
  if (number == __NR_futex && (futex == VKI_FUTEX_WAIT || futex == VKI_FUTEX_WAIT_BITSET)) {
    emit(kEventSleep, arguments[0], 0, 0);
  } else if (number == __NR_sched_yield || number == __NR_nanosleep ||
             number == __NR_clock_nanosleep) {
    emit(kEventSleep, 0, 0, 0);
  } else if (number == __NR_mmap && is_system_descriptor(arguments[4])) {
    // Only the program's own lines need that, and reading it for the C library takes long.
    VG_(clo_read_inline_info) = False;
  }
  // The call may wake another process, whose events must come after these, or replace this one.
  flush_output();
}

static void after_call(ThreadId thread, UInt number, UWord* arguments, UInt count, SysRes outcome) {
  VG_(clo_read_inline_info) = True;
  if (sr_isError(outcome) && number == __NR_mmap) explain_failed_mmap(arguments[1]);
  if (sr_isError(outcome)) return;
  switch_to(thread);
  const UWord result = sr_Res(outcome);
  if (number == __NR_mmap) {
    after_mmap(result, arguments[1], arguments[2], arguments[3], arguments[5]);
  } else if (number == __NR_mremap) {
    const struct TracerMapping moved = {
        .size = VG_PGROUNDUP(arguments[2]), .area = kAreaMoved, .offset = arguments[0]};
    emit_mapping(kEventMap, result, moved, "");
  } else if (number == __NR_shmat) {
    map(result, VG_(am_find_nsegment)(result)->end + 1 - result, kAreaShared);
  } else if (number == __NR_wait4 && result != 0) {
    emit(kEventReap, result, 0, 0);
  } else if (number == __NR_waitid && arguments[2] != 0) {
    emit(kEventReap, ((const vki_siginfo_t*)arguments[2])->_sifields._sigchld._pid, 0, 0);
  }
}

// Threads and processes

static void before_running(ThreadId thread, ULong blocks) {
  switch_to(thread);
  if (pending.cycles > INT32_MAX) report_work();  // An event has 32 bits for them.
}

static void before_thread(ThreadId parent, ThreadId child) {
  if (parent == VG_INVALID_THREADID) return;
  switch_to(parent);
  emit(kEventThread, child, 0, 0);
}

static void at_first_instruction(ThreadId thread) {
  switch_to(thread);
  const SizeT size = VG_(thread_get_stack_size)(thread);
  const Addr start = VG_(thread_get_stack_max)(thread) + 1 - size;
  if (thread == 1) map(start, size, kAreaStack);
  emit_mapping(kEventStack, start, (struct TracerMapping){.size = size}, "");
}

static void at_thread_end(ThreadId thread) {
  switch_to(thread);
  end_calls(thread);
  ULong self;  // A pthread_t is the address of the thread's local storage.
  VG_(get_shadow_regs_area)(thread, (UChar*)&self, 0, GUEST(FS_CONST), sizeof self);
  emit(kEventThreadEnd, self, 0, 0);
}

static void before_fork(ThreadId thread) {
  switch_to(thread);
  last_fork = (ULong)VG_(getpid)() << 32 | (UInt)(last_fork + 1);
  emit(kEventFork, last_fork, 0, 0);
  flush_output();
}

static void in_child(ThreadId thread) {
  forget_calls();
  emit(kEventProcess, last_fork, 0, 0);
  flush_output();
}

// The tool

static Bool take_option(const HChar* option) {
  return VG_STR_CLO(option, "--pipe", pipe_path) ||
         VG_STR_CLO(option, "--function", chosen_function);
}

static void print_usage(void) {
  VG_(printf)("    --pipe=PATH       where to write the events\n");
  VG_(printf)("    --function=NAME   report the calls of this function\n");
}

static void start(void) {
  if (pipe_path == NULL) VG_(fmsg_bad_option)("--pipe", "It is required.\n");
  // Otherwise Valgrind drops a load whose value is never used, and registers may be out of date.
  VG_(clo_vex_control).iropt_register_updates_default = VexRegUpdAllregsAtEachInsn;
  VG_(clo_px_file_backed) = VexRegUpdAllregsAtEachInsn;
  // Otherwise it merges branches, and counts instructions that did not run.
  VG_(clo_vex_control).guest_chase = False;
  VG_(clo_vex_control).iropt_unroll_thresh = 0;
  open_output(pipe_path);
  init_calls(chosen_function);
  emit(kEventProcess, 0, 0, 0);
}

static void finish(Int status) {
  emit(kEventProcessEnd, 0, 0, 0);
  flush_output();
}

static void describe(void) {
  VG_(details_name)("xpsim");
  VG_(details_description)("the tracer of xpsim profile");
  VG_(details_copyright_author)("Under the GNU GPL, version 2 or later.");
  VG_(details_bug_reports_to)("the authors of xpsim");
  VG_(details_avg_translation_sizeB)(500);
  VG_(basic_tool_funcs)(start, instrument, finish);
  VG_(needs_command_line_options)(take_option, print_usage, print_usage);
  VG_(needs_syscall_wrapper)(before_call, after_call);
  VG_(track_new_mem_startup)(at_startup);
  VG_(track_new_mem_brk)(after_brk);
  VG_(track_start_client_code)(before_running);
  VG_(track_pre_thread_ll_create)(before_thread);
  VG_(track_pre_thread_first_insn)(at_first_instruction);
  VG_(track_pre_thread_ll_exit)(at_thread_end);
  VG_(atfork)(before_fork, NULL, in_child);
}

VG_DETERMINE_INTERFACE_VERSION(describe)
