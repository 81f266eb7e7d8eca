// What the tracer (tracer/, in C) tells xpsim of a running program. All its processes write to one
// pipe, in packets small enough that they never mix.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers)

enum { kPacketBytes = 4096 };

/// A packet is this, followed by events of one thread.
struct TracerPacket {
  uint32_t process;
  uint32_t thread;  ///< Valgrind's number, which a later thread may get again.
  uint64_t bytes;   ///< With this header.
};

struct TracerEvent {
  uint64_t value;        ///< An address, unless its kind says otherwise.
  uint32_t site;         ///< Of an access. Each process counts its own, from 0.
  uint8_t instructions;  ///< Since the thread's last event, with the one that makes the access.
  uint8_t cycles;        ///< That chains of slow operations needed meanwhile.
  uint8_t kind;
  /// Of an access: how many loads back its address comes from, or 0. Of any other event: how many
  /// events' worth of bytes follow it.
  uint8_t extra;
};

enum TracerKind {  // NOLINT(performance-enum-size)
  kEventLoad,
  kEventStore,
  kEventNtStore,
  kEventClwb,
  kEventClflushopt,
  kEventClflush,
  kEventSfence,
  kEventMfence,
  kEventAtomic,
  kEventAtomicFails,   ///< It left the word as it was.
  kEventAtomicTakes,   ///< It exchanged a zero for something else, which is how a lock is taken.
  kEventAtomicClears,  ///< It left a zero.
  kLastAccess = kEventAtomicClears,

  kEventWork,         ///< `value` further instructions, and `site` cycles.
  kEventPause,        ///< The instruction that marks a spinning loop.
  kEventSite,         ///< Declares the next site. A TracerSite follows.
  kEventMap,          ///< A TracerMapping follows.
  kEventStack,        ///< The thread's own stack. A TracerMapping follows.
  kEventProcess,      ///< A process begins. `value` is that of its parent's kEventFork, or else 0.
  kEventFork,         ///< `value` is unique.
  kEventProcessEnd,   ///< It has no value.
  kEventReap,         ///< It has waited for the process `value`.
  kEventThread,       ///< It creates the thread `value`.
  kEventThreadEnd,    ///< `value` is its pthread_t.
  kEventCall,         ///< `site` is a TracerCall, `value` its first argument; the second follows.
  kEventReturn,       ///< From that call, with the result `value`.
  kEventSleep,        ///< In the kernel: on the futex `value`, or for a while if that is 0.
  kEventPartEnter,    ///< The function that the user chose is called.
  kEventPartLeave,    ///< It returns.
  kEventUndecodable,  ///< Valgrind cannot run the instruction at `site`.
};

/// The functions of the C library in which threads wait for each other.
enum TracerCall {  // NOLINT(performance-enum-size)
  kCallNone,
  kCallLock,
  kCallReadLock,
  kCallUnlock,
  kCallConditionWait,
  kCallConditionSignal,
  kCallSemaphoreWait,
  kCallSemaphorePost,
  kCallBarrier,
  kCallJoin,
};

/// Three strings follow, each ended by a zero: its function, its source line, and its binary.
struct TracerSite {
  uint32_t size;  ///< Of its access.
  uint32_t own;   ///< Whether it is the program's own code, and not a library of the system.
};

enum TracerArea {  // NOLINT(performance-enum-size)
  kAreaFile,
  kAreaHeap,
  kAreaStatic,
  kAreaStack,
  kAreaShared,  ///< Anonymous memory that a child process shares. It counts as heap.
  kAreaFixed,   ///< Anonymous memory at a chosen address: static data within a library, else heap.
  kAreaMoved,   ///< What was at the address `offset`.
};

/// It starts at the event's `value`. A file's name follows.
struct TracerMapping {
  uint64_t size;
  uint64_t area;
  uint64_t offset;
  uint64_t device;
  uint64_t inode;
};
