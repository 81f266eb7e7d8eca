// SPDX-License-Identifier: GPL-2.0-or-later
// What the parts of the tracer offer each other. Valgrind runs one thread at a time, so they need
// no locks.
#pragma once

#include "pub_tool_basics.h"
// The line above must come first.
#include "drivers/profile/events.h"
#include "libvex_guest_amd64.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_tooliface.h"

#define GUEST(name) ((Int)offsetof(VexGuestAMD64State, guest_##name))

// output.c

/// What the running thread has done that no event has reported yet.
extern struct Work {
  ULong instructions;
  ULong cycles;
} pending;

void open_output(const HChar* path);
/// Later events are that thread's.
void switch_to(ThreadId thread);
void emit(enum TracerKind kind, ULong value, UInt site, UInt extra);
/// An event that `bytes` of data and then `text_bytes` of text follow.
void emit_with(enum TracerKind kind, ULong value, UInt site, const void* data, SizeT bytes,
               const HChar* text, SizeT text_bytes);
void report_work(void);
void flush_output(void);

// accesses.c
//
// Each value in a register has an origin: the load that it came from, or 0. Of two origins, the
// larger is the one whose data is likely to arrive later.

ULong on_load(Addr address, ULong site, ULong address_origin);
void on_store(Addr address, ULong site, ULong address_origin, ULong kind, ULong data_origin);
/// `exchanges` if it writes a value regardless of the old one's bits, as xchg and cmpxchg do.
void on_atomic(Addr address, ULong site, ULong exchanges, ULong old, ULong expected, ULong wanted);

// calls.c

/// How many threads are within a call whose return matters.
extern ULong open_calls;

void init_calls(const HChar* chosen_function);
/// What the function that starts at this address is, as on_call() takes it; 0 if it is none.
ULong role_of(Addr address);
void on_call(ULong role, Addr stack, ULong first, ULong second);
void on_return(Addr stack, ULong result);
void end_calls(ThreadId thread);
/// For the child of a fork, whose calls its parent has reported.
void forget_calls(void);

// sites.c

/// Whether the file belongs to the system, as its libraries and locales do.
Bool is_system_file(const HChar* path);
/// Returns its number.
UInt declare_site(Addr instruction, UInt size);

// x86.c

typedef enum { kPlain, kNonTemporal, kFlush, kFence, kLocked, kExchange, kPause, kTrap } Sort;

typedef struct {
  Sort sort;
  enum TracerKind kind;  ///< Of a flush or fence.
  // The rest is for a flush. A register is its offset in the guest's state, or -1.
  UInt length;
  Int segment, base, index;
  UChar scale;
  Long displacement;
  Bool short_address;
} Instruction;

Instruction decode(Addr address);

// chains.c

enum { kMostInputs = 6 };

typedef struct {
  IROp op;
  IRExpr* inputs[kMostInputs + 1];  ///< Up to a null.
} Operation;

/// It has no inputs if it reads a register or memory.
Operation operation_of(const IRExpr* value);
/// 0 unless the block, which begins at `start`, is a loop.
UInt cycles_of_round(const IRSB* block, Addr start);

// instrument.c

IRSB* instrument(VgCallbackClosure* closure, IRSB* in, const VexGuestLayout* layout,
                 const VexGuestExtents* extents, const VexArchInfo* host, IRType guest_word,
                 IRType host_word);
