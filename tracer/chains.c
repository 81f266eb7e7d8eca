// SPDX-License-Identifier: GPL-2.0-or-later
// A loop in which each round needs a slow result of the round before, as a sum of doubles does,
// cannot run as fast as its instructions could start. This finds how many cycles a round takes at
// least. Simple operations count for nothing, and the core model times the loads.
#include "tracer.h"
// The line above must come first.
#include "pub_tool_mallocfree.h"

enum { kWords = sizeof(VexGuestAMD64State) / 8, kRounds = 4 };

#define VECTORS(op)      \
  case Iop_##op##32F0x4: \
  case Iop_##op##64F0x2: \
  case Iop_##op##32Fx4:  \
  case Iop_##op##64Fx2:  \
  case Iop_##op##32Fx8:  \
  case Iop_##op##64Fx4

/// As in Intel's optimisation manual for Skylake; its successors are much the same.
static UInt latency_of(IROp op) {
  switch (op) {
    // clang-format off
    case Iop_Mul32: case Iop_Mul64: case Iop_MullS32: case Iop_MullU32: case Iop_MullS64:
    case Iop_MullU64:
      return 3;
    VECTORS(Add): VECTORS(Sub): VECTORS(Mul): VECTORS(Min): VECTORS(Max):
    case Iop_MAddF32: case Iop_MAddF64:
      return 4;
    VECTORS(Div): VECTORS(Sqrt):
      return 13;
    case Iop_DivModS64to32: case Iop_DivModU64to32: case Iop_DivModS128to64:
    case Iop_DivModU128to64:
      return 26;
    // clang-format on
    default:
      return 0;
  }
}

/// When each temporary, and each 8 bytes of the registers, has its value.
typedef struct {
  UInt* temporaries;
  UInt registers[kWords];
} Times;

static UInt ready(const Times* times, const IRExpr* atom) {
  return atom->tag == Iex_RdTmp ? times->temporaries[atom->Iex.RdTmp.tmp] : 0;
}

static UInt result_time(const Times* times, const IRExpr* value) {
  if (value->tag == Iex_Get) return times->registers[value->Iex.Get.offset / 8];
  Operation operation = operation_of(value);
  UInt time = 0;
  for (IRExpr** input = operation.inputs; *input != NULL; ++input) {
    time = VG_MAX(time, ready(times, *input));
  }
  return time + latency_of(operation.op);
}

/// Returns when the last register has its value.
static UInt run_round(Times* times, const IRSB* block) {
  UInt last = 0;
  for (Int i = 0; i < block->stmts_used; ++i) {
    const IRStmt* const statement = block->stmts[i];
    if (statement->tag == Ist_WrTmp) {
      times->temporaries[statement->Ist.WrTmp.tmp] = result_time(times, statement->Ist.WrTmp.data);
    } else if (statement->tag == Ist_Put) {
      const IRExpr* const data = statement->Ist.Put.data;
      const Int start = statement->Ist.Put.offset;
      const Int end = start + sizeofIRType(typeOfIRExpr(block->tyenv, data));
      for (Int word = start / 8; word * 8 < end; ++word)
        times->registers[word] = ready(times, data);
      last = VG_MAX(last, ready(times, data));
    }
  }
  return last;
}

static Bool jumps_to(const IRSB* block, Addr start) {
  for (Int i = 0; i < block->stmts_used; ++i) {
    const IRStmt* const statement = block->stmts[i];
    if (statement->tag == Ist_Exit && statement->Ist.Exit.dst->Ico.U64 == start) return True;
  }
  return block->next->tag == Iex_Const && block->next->Iex.Const.con->Ico.U64 == start;
}

UInt cycles_of_round(const IRSB* block, Addr start) {
  if (!jumps_to(block, start)) return 0;
  Times times = {VG_(calloc)("times", block->tyenv->types_used + 1, sizeof(UInt)), {0}};
  // The first rounds only fill the pipeline.
  UInt ends[2 * kRounds];
  for (Int round = 0; round < 2 * kRounds; ++round) ends[round] = run_round(&times, block);
  VG_(free)(times.temporaries);
  return (ends[2 * kRounds - 1] - ends[kRounds - 1]) / kRounds;
}

Operation operation_of(const IRExpr* value) {
  switch (value->tag) {
    case Iex_RdTmp:
      return (Operation){Iop_INVALID, {(IRExpr*)value}};
    case Iex_Unop:
      return (Operation){value->Iex.Unop.op, {value->Iex.Unop.arg}};
    case Iex_Binop:
      return (Operation){value->Iex.Binop.op, {value->Iex.Binop.arg1, value->Iex.Binop.arg2}};
    case Iex_Triop: {
      const IRTriop* const op = value->Iex.Triop.details;
      return (Operation){op->op, {op->arg1, op->arg2, op->arg3}};
    }
    case Iex_Qop: {
      const IRQop* const op = value->Iex.Qop.details;
      return (Operation){op->op, {op->arg1, op->arg2, op->arg3, op->arg4}};
    }
    case Iex_ITE:
      return (Operation){Iop_INVALID,
                         {value->Iex.ITE.cond, value->Iex.ITE.iftrue, value->Iex.ITE.iffalse}};
    case Iex_CCall: {
      Operation call = {Iop_INVALID, {NULL}};
      for (Int i = 0; i < kMostInputs && value->Iex.CCall.args[i] != NULL; ++i) {
        call.inputs[i] = value->Iex.CCall.args[i];
      }
      return call;
    }
    default:
      return (Operation){Iop_INVALID, {NULL}};
  }
}
