// SPDX-License-Identifier: GPL-2.0-or-later
// The encodings are those of Intel's Software Developer's Manual, volume 2.
#include "tracer.h"

static Int register_at(UInt number) { return GUEST(RAX) + 8 * number; }

/// Reads the memory operand that starts with a ModRM byte and ends the instruction.
static void decode_operand(Instruction* into, Addr start, const UChar* at, UChar rex) {
  const UInt mode = *at >> 6;
  UInt base = *at++ & 7;
  const Bool relative = mode == 0 && base == 5;
  into->index = -1;
  if (base == 4) {
    const UInt index = (*at >> 3 & 7) | (rex & 2) << 2;
    if (index != 4) into->index = register_at(index);
    into->scale = *at >> 6;
    base = *at++ & 7;
  }
  const Bool baseless = mode == 0 && base == 5;
  into->base = baseless ? -1 : register_at(base | (rex & 1) << 3);
  if (mode == 1) {
    into->displacement = (Char)*at++;
  } else if (mode == 2 || baseless) {
    Int displacement;
    VG_(memcpy)(&displacement, at, sizeof displacement);
    into->displacement = displacement;
    at += sizeof displacement;
  }
  into->length = (Addr)at - start;
  if (relative) into->displacement += (Addr)at;
}

/// movntps and movntpd, movnti, movntq and movntdq, and the masked moves.
static Bool is_non_temporal(UChar opcode) {
  return opcode == 0x2B || opcode == 0xC3 || opcode == 0xE7 || opcode == 0xF7;
}

Instruction decode(Addr address) {
  Instruction found = {.sort = kPlain, .segment = -1};
  const UChar* at = (const UChar*)address;
  Bool locked = False, narrow = False, repeated = False;
  for (;; ++at) {
    if (*at == 0xF0) {
      locked = True;
    } else if (*at == 0x66) {
      narrow = True;
    } else if (*at == 0xF2 || *at == 0xF3) {
      repeated = True;
    } else if (*at == 0x67) {
      found.short_address = True;
    } else if (*at == 0x64 || *at == 0x65) {
      found.segment = *at == 0x64 ? GUEST(FS_CONST) : GUEST(GS_CONST);
    } else if (*at != 0x26 && *at != 0x2E && *at != 0x36 && *at != 0x3E) {
      break;
    }
  }
  const UChar rex = (*at & 0xF0) == 0x40 ? *at++ : 0;

  if ((at[0] == 0x86 || at[0] == 0x87) && at[1] < 0xC0) {
    found.sort = kExchange;
  } else if (locked) {
    // cmpxchg, and the two forms of bts.
    const Bool exchanges =
        at[0] == 0x0F && (at[1] == 0xB0 || at[1] == 0xB1 || at[1] == 0xAB || at[1] == 0xBA);
    found.sort = exchanges ? kExchange : kLocked;
  } else if (at[0] == 0x90 && repeated) {
    found.sort = kPause;
  } else if (at[0] == 0x0F && at[1] == 0x0B) {
    found.sort = kTrap;  // ud2, with which a program stops itself.
  } else if ((at[0] == 0x0F && is_non_temporal(at[1])) ||
             (at[0] == 0xC5 && is_non_temporal(at[2])) ||
             (at[0] == 0xC4 && (at[1] & 0x1F) == 1 && is_non_temporal(at[3]))) {
    found.sort = kNonTemporal;
  } else if (at[0] == 0x0F && at[1] == 0xAE && !repeated && (at[2] >> 3 & 7) >= 6) {
    const Bool seventh = (at[2] >> 3 & 7) == 7;
    if (at[2] >= 0xC0 && !narrow) {
      found.sort = kFence;
      found.kind = seventh ? kEventSfence : kEventMfence;
    } else if (at[2] < 0xC0 && (narrow || seventh)) {
      found.sort = kFlush;
      found.kind = !narrow ? kEventClflush : seventh ? kEventClflushopt : kEventClwb;
      decode_operand(&found, address, at + 2, rex);
    }
  }
  return found;
}
