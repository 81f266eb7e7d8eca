// SPDX-License-Identifier: GPL-2.0-or-later
#include "tracer.h"
// The line above must come first.
#include "pub_tool_debuginfo.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_seqmatch.h"
#include "pub_tool_threadstate.h"

/// A role is a TracerCall, with this bit if it is the chosen function.
enum { kChosen = 0x100 };

static const struct {
  const HChar* pattern;
  enum TracerCall call;
} kCalls[] = {
    {"pthread_mutex_unlock", kCallUnlock},
    {"pthread_spin_unlock", kCallUnlock},
    {"pthread_spin_init", kCallUnlock},  // In glibc, the two are one function.
    {"pthread_rwlock_unlock", kCallUnlock},
    {"pthread_mutex_lock", kCallLock},
    {"pthread_mutex_trylock", kCallLock},
    {"pthread_mutex_timedlock", kCallLock},
    {"pthread_mutex_clocklock", kCallLock},
    {"pthread_spin_lock", kCallLock},
    {"pthread_spin_trylock", kCallLock},
    {"pthread_rwlock_*wrlock", kCallLock},
    {"pthread_rwlock_*rdlock", kCallReadLock},
    {"pthread_cond_*wait", kCallConditionWait},
    {"pthread_cond_signal", kCallConditionSignal},
    {"pthread_cond_broadcast", kCallConditionSignal},
    {"sem_*wait", kCallSemaphoreWait},
    {"sem_post", kCallSemaphorePost},
    {"pthread_barrier_wait", kCallBarrier},
    {"pthread_join", kCallJoin},
    {"pthread_*join_np", kCallJoin},
};

/// The stack pointers with which a thread entered its outermost calls, or 0.
typedef struct {
  Addr waiting;
  Addr chosen;
} Frames;

ULong open_calls;

static const HChar* chosen;
static Frames* frames;

void init_calls(const HChar* chosen_function) {
  chosen = chosen_function;
  frames = VG_(calloc)("frames", VG_N_THREADS, sizeof *frames);
}

/// What follows C++'s nameless namespace, whose brackets hold no arguments.
static HChar* own_part(HChar* name) {
  const HChar* const nameless = "(anonymous namespace)::";
  HChar* const found = VG_(strstr)(name, nameless);
  return found != NULL ? found + VG_(strlen)(nameless) : name;
}

/// Whether the name fits as it is, or without its arguments, version or a suffix such as ".part.0".
static Bool fits(const HChar* pattern, const HChar* name) {
  if (VG_(string_match)(pattern, name)) return True;
  HChar bare[512];
  VG_(strncpy)(bare, name, sizeof bare - 1);
  bare[sizeof bare - 1] = '\0';
  HChar* const last = own_part(bare);
  last[VG_(strcspn)(last, "(@.")] = '\0';
  return VG_(string_match)(pattern, bare) || VG_(string_match)(pattern, last);
}

ULong role_of(Addr address) {
  const HChar* name;
  if (!VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name)) return 0;
  const ULong role = chosen != NULL && fits(chosen, name) ? kChosen : 0;
  while (*name == '_') ++name;
  for (UInt i = 0; i < sizeof kCalls / sizeof *kCalls; ++i) {
    if (fits(kCalls[i].pattern, name)) return role | kCalls[i].call;
  }
  return role;
}

void on_call(ULong role, Addr stack, ULong first, ULong second) {
  Frames* const own = &frames[VG_(get_running_tid)()];
  if ((role & kChosen) != 0 && own->chosen == 0) {
    own->chosen = stack;
    ++open_calls;
    emit(kEventPartEnter, 0, 0, 0);
  }
  if (role % kChosen != kCallNone && own->waiting == 0) {
    own->waiting = stack;
    ++open_calls;
    emit_with(kEventCall, first, role % kChosen, &second, sizeof second, "", 0);
  }
}

/// Comparing stack pointers also ends the calls that an exception or a longjmp has left.
static void leave(Addr* frame, Addr stack, enum TracerKind kind, ULong result) {
  if (*frame == 0 || stack <= *frame) return;
  *frame = 0;
  --open_calls;
  emit(kind, result, 0, 0);
}

static void leave_both(ThreadId thread, Addr stack, ULong result) {
  leave(&frames[thread].waiting, stack, kEventReturn, result);
  leave(&frames[thread].chosen, stack, kEventPartLeave, result);
}

void on_return(Addr stack, ULong result) { leave_both(VG_(get_running_tid)(), stack, result); }

void end_calls(ThreadId thread) { leave_both(thread, ~0UL, ~0ULL); }

void forget_calls(void) {
  VG_(memset)(frames, 0, VG_N_THREADS * sizeof *frames);
  open_calls = 0;
}
