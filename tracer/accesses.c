// SPDX-License-Identifier: GPL-2.0-or-later
// An address may be made from several loaded values, and a trace names only one. The one that
// matters arrives last. So each load gets a rough guess of when it ends, counted in loads, and an
// origin is that guess above the load's number.
#include "tracer.h"

enum {
  kNumberBits = 20,
  kMiss = 100,    ///< What a line that was not used lately adds to a load's end.
  kWindow = 200,  ///< How far the ends may run ahead of the loads that start.
  kRemembered = 1024,
};

typedef struct {
  Addr address;
  ULong value;
} Entry;

static ULong loads;
static ULong now;
static Entry line_ends[kRemembered];
/// Through these, a value keeps its origin when it is spilled and loaded again.
static Entry stored_origins[kRemembered];

static ULong end_of(ULong origin) { return origin >> kNumberBits; }

static UInt distance_to(ULong origin) {
  const ULong distance = (loads + 1 - origin) % (1 << kNumberBits);
  // The number of a very old load may have come round again.
  const Bool recent = origin != 0 && end_of(origin) + (1 << (kNumberBits - 1)) > now;
  return recent && distance <= UINT8_MAX ? distance : 0;
}

ULong on_load(Addr address, ULong site, ULong address_origin) {
  const Entry* const stored = &stored_origins[address / 4 % kRemembered];
  const ULong origin = VG_MAX(address_origin, stored->address == address ? stored->value : 0);
  emit(kEventLoad, address, site, distance_to(origin));

  ULong end = VG_MAX(now, end_of(origin)) + 1;
  Entry* const line = &line_ends[address / 64 % kRemembered];
  if (line->address != address / 64) *line = (Entry){address / 64, end + kMiss};
  end = VG_MAX(end, line->value);
  now = VG_MAX(now + 1 + kWindow, end) - kWindow;
  return end << kNumberBits | ++loads % (1 << kNumberBits);
}

void on_store(Addr address, ULong site, ULong address_origin, ULong kind, ULong data_origin) {
  emit(kind, address, site, distance_to(address_origin));
  if (kind == kEventStore)
    stored_origins[address / 4 % kRemembered] = (Entry){address, data_origin};
}

void on_atomic(Addr address, ULong site, ULong exchanges, ULong old, ULong expected, ULong wanted) {
  enum TracerKind kind = kEventAtomic;
  if (old != expected || old == wanted) {
    kind = kEventAtomicFails;
  } else if (wanted == 0) {
    kind = kEventAtomicClears;
  } else if (old == 0 && exchanges) {
    kind = kEventAtomicTakes;
  }
  emit(kind, address, site, 0);
  ++loads;
  ++now;
}
