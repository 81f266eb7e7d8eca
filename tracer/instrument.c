// SPDX-License-Identifier: GPL-2.0-or-later
// Valgrind hands over each block of code as flat statements on temporaries. This adds a call at
// each access, and beside each temporary and register a second one with its origin.
#include "tracer.h"
// The line above must come first.
#include "pub_tool_machine.h"
#include "pub_tool_mallocfree.h"
#include "pub_tool_vkiscnums.h"

typedef struct {
  IRSB* out;
  IRExpr** origins;  ///< By temporary. Null if no load can have gone into it.
  Int shadow;        ///< From a register to its origin.
  Addr address;      ///< Of the current instruction.
  Instruction instruction;
  UInt uncounted;  ///< Instructions not yet added to `pending`.
} Block;

static IRExpr* constant(ULong value) { return IRExpr_Const(IRConst_U64(value)); }

static void add(Block* block, IRStmt* statement) { addStmtToIRSB(block->out, statement); }

static IRExpr* assign(Block* block, IRExpr* value) {
  const IRTemp temporary = newIRTemp(block->out->tyenv, typeOfIRExpr(block->out->tyenv, value));
  add(block, IRStmt_WrTmp(temporary, value));
  return IRExpr_RdTmp(temporary);
}

static IRExpr* binary(Block* block, IROp op, IRExpr* left, IRExpr* right) {
  return assign(block, IRExpr_Binop(op, left, right));
}

static IRExpr* get(Block* block, Int offset) { return assign(block, IRExpr_Get(offset, Ity_I64)); }

static IRExpr* read_variable(Block* block, ULong* variable) {
  return assign(block, IRExpr_Load(Iend_LE, Ity_I64, constant((Addr)variable)));
}

static IRExpr* widened(Block* block, IRExpr* value) {
  const IRType type = typeOfIRExpr(block->out->tyenv, value);
  if (type == Ity_I64) return value;
  const IROp op = type == Ity_I32 ? Iop_32Uto64 : type == Ity_I16 ? Iop_16Uto64 : Iop_8Uto64;
  return assign(block, IRExpr_Unop(op, value));
}

static UInt size_of(Block* block, IRExpr* value) {
  return sizeofIRType(typeOfIRExpr(block->out->tyenv, value));
}

// Origins

static IRExpr* origin_of(Block* block, IRExpr* atom) {
  return atom->tag == Iex_RdTmp ? block->origins[atom->Iex.RdTmp.tmp] : NULL;
}

static IRExpr* or_none(IRExpr* origin) { return origin != NULL ? origin : constant(0); }

static IRExpr* later(Block* block, IRExpr* one, IRExpr* other) {
  if (one == NULL || other == NULL || one == other) return one != NULL ? one : other;
  return assign(block, IRExpr_ITE(binary(block, Iop_CmpLT64U, one, other), other, one));
}

/// Where the register starts that holds this byte; -1 for one that cannot lead to an address.
static Int register_start(Int offset) {
  if (offset >= GUEST(RAX) && offset < GUEST(CC_OP)) return offset - offset % 8;
  if (offset == GUEST(CC_DEP1) || offset == GUEST(CC_DEP2)) return offset;
  if (offset >= GUEST(YMM0) && offset < GUEST(YMM16)) return offset - (offset - GUEST(YMM0)) % 32;
  return -1;
}

static IRExpr* origin_of_result(Block* block, IRExpr* value) {
  if (value->tag == Iex_Get) {
    const Int start = register_start(value->Iex.Get.offset);
    return start < 0 ? NULL : get(block, block->shadow + start);
  }
  Operation operation = operation_of(value);
  IRExpr* origin = NULL;
  for (IRExpr** input = operation.inputs; *input != NULL; ++input) {
    origin = later(block, origin, origin_of(block, *input));
  }
  return origin;
}

static void put_origin(Block* block, Int offset, IRExpr* origin) {
  const Int start = register_start(offset);
  if (start < 0 || (offset != start && origin == NULL)) return;
  if (offset != start) origin = later(block, origin, get(block, block->shadow + start));
  add(block, IRStmt_Put(block->shadow + start, or_none(origin)));
}

// Calls

static void increase(Block* block, ULong* variable, ULong amount) {
  if (amount == 0) return;
  IRExpr* const sum = binary(block, Iop_Add64, read_variable(block, variable), constant(amount));
  add(block, IRStmt_Store(Iend_LE, constant((Addr)variable), sum));
}

static void count_instructions(Block* block) {
  increase(block, &pending.instructions, block->uncounted);
  block->uncounted = 0;
}

/// Calls the function if the guard holds, or if there is none. Returns its result.
static IRExpr* call(Block* block, const HChar* name, void* function, IRExpr** arguments,
                    IRExpr* guard) {
  count_instructions(block);
  const IRTemp result = newIRTemp(block->out->tyenv, Ity_I64);
  IRDirty* const dirty =
      unsafeIRDirty_1_N(result, 0, name, VG_(fnptr_to_fnentry)(function), arguments);
  if (guard != NULL) dirty->guard = guard;
  // This keeps Valgrind from moving reads of the tracer's variables across the call.
  dirty->mFx = Ifx_Modify;
  dirty->mAddr = constant((Addr)&pending);
  dirty->mSize = sizeof pending;
  add(block, IRStmt_Dirty(dirty));
  return IRExpr_RdTmp(result);
}

#define CALL(function, arguments, guard) call(block, #function, function, arguments, guard)

static IRExpr* site(Block* block, UInt size) {
  return constant(declare_site(block->address, size));
}

static void report(Block* block, enum TracerKind kind, IRExpr* at) {
  CALL(emit, mkIRExprVec_4(constant(kind), constant(0), at, constant(0)), NULL);
}

/// Returns the origin of the loaded value.
static IRExpr* report_load(Block* block, IRExpr* address, UInt size, IRExpr* guard) {
  IRExpr* const needs = or_none(origin_of(block, address));
  IRExpr* const origin = CALL(on_load, mkIRExprVec_3(address, site(block, size), needs), guard);
  return guard == NULL ? origin : assign(block, IRExpr_ITE(guard, origin, constant(0)));
}

static void report_store(Block* block, IRExpr* address, UInt size, IRExpr* origin, IRExpr* guard) {
  IRExpr* const kind =
      constant(block->instruction.sort == kNonTemporal ? kEventNtStore : kEventStore);
  IRExpr* const needs = or_none(origin_of(block, address));
  CALL(on_store, mkIRExprVec_5(address, site(block, size), needs, kind, or_none(origin)), guard);
}

static void report_atomic(Block* block, const IRCAS* swap) {
  const UInt size = size_of(block, swap->dataLo) * (swap->dataHi != NULL ? 2 : 1);
  IRExpr* const exchanges = constant(block->instruction.sort == kExchange);
  IRExpr* const old = widened(block, IRExpr_RdTmp(swap->oldLo));
  IRExpr* const expected = widened(block, swap->expdLo);
  IRExpr* const wanted = widened(block, swap->dataLo);
  CALL(on_atomic, mkIRExprVec_6(swap->addr, site(block, size), exchanges, old, expected, wanted),
       NULL);
}

static void report_flush(Block* block) {
  const Instruction* const flush = &block->instruction;
  IRExpr* address = constant(flush->displacement);
  IRExpr* needs = NULL;
  if (flush->base >= 0) {
    address = binary(block, Iop_Add64, address, get(block, flush->base));
    needs = get(block, block->shadow + flush->base);
  }
  if (flush->index >= 0) {
    IRExpr* const scale = IRExpr_Const(IRConst_U8(flush->scale));
    IRExpr* const scaled = binary(block, Iop_Shl64, get(block, flush->index), scale);
    address = binary(block, Iop_Add64, address, scaled);
    needs = later(block, needs, get(block, block->shadow + flush->index));
  }
  if (flush->short_address) address = binary(block, Iop_And64, address, constant(UINT32_MAX));
  if (flush->segment >= 0) address = binary(block, Iop_Add64, address, get(block, flush->segment));
  IRExpr* const kind = constant(flush->kind);
  CALL(on_store, mkIRExprVec_5(address, site(block, 1), or_none(needs), kind, constant(0)), NULL);
}

// Statements

static void begin_instruction(Block* block, Addr address) {
  block->address = address;
  block->instruction = decode(address);
  const ULong role = role_of(address);
  if (role != 0) {
    IRExpr* const stack = get(block, GUEST(RSP));
    IRExpr* const first = get(block, GUEST(RDI));
    CALL(on_call, mkIRExprVec_4(constant(role), stack, first, get(block, GUEST(RSI))), NULL);
  }
  ++block->uncounted;
  if (block->instruction.sort == kFlush) report_flush(block);
  if (block->instruction.sort == kFence) report(block, block->instruction.kind, site(block, 1));
  if (block->instruction.sort == kPause) report(block, kEventPause, constant(0));
}

/// Valgrind's CPU lacks clwb and clflushopt, so libraries would choose the slow clflush. It claims
/// fast string instructions, so they would copy with those, which Valgrind runs a byte at a time.
static void answer_cpuid(Block* block, IRStmt* cpuid) {
  const ULong fast_strings = 1 << 9, flushes = 3 << 23;
  IRExpr* const leaf = binary(block, Iop_And64, get(block, GUEST(RAX)), constant(UINT32_MAX));
  add(block, cpuid);
  IRExpr* const features = get(block, GUEST(RBX));
  IRExpr* const fewer = binary(block, Iop_And64, features, constant(~fast_strings));
  IRExpr* const wanted = binary(block, Iop_Or64, fewer, constant(flushes));
  IRExpr* const asked = binary(block, Iop_CmpEQ64, leaf, constant(7));
  add(block, IRStmt_Put(GUEST(RBX), assign(block, IRExpr_ITE(asked, wanted, features))));
}

/// The kernel refuses mmap's flag MAP_SYNC for any file that is not on real persistent memory.
static void drop_map_sync(Block* block) {
  const ULong map_sync = 0x80000;
  IRExpr* const flags = get(block, GUEST(R10));
  IRExpr* const fewer = binary(block, Iop_And64, flags, constant(~map_sync));
  IRExpr* const maps = binary(block, Iop_CmpEQ64, get(block, GUEST(RAX)), constant(__NR_mmap));
  add(block, IRStmt_Put(GUEST(R10), assign(block, IRExpr_ITE(maps, fewer, flags))));
}

static IRExpr* origin_of_assignment(Block* block, IRExpr* value) {
  if (value->tag != Iex_Load) return origin_of_result(block, value);
  // A locked instruction is a load and then a swap, which stands for both.
  if (block->instruction.sort == kLocked || block->instruction.sort == kExchange) return NULL;
  return report_load(block, value->Iex.Load.addr, sizeofIRType(value->Iex.Load.ty), NULL);
}

static void translate(Block* block, IRStmt* statement) {
  switch (statement->tag) {
    case Ist_IMark:
      add(block, statement);
      return begin_instruction(block, statement->Ist.IMark.addr);
    case Ist_WrTmp:
      block->origins[statement->Ist.WrTmp.tmp] =
          origin_of_assignment(block, statement->Ist.WrTmp.data);
      break;
    case Ist_Put:
      put_origin(block, statement->Ist.Put.offset, origin_of(block, statement->Ist.Put.data));
      break;
    case Ist_Store: {
      IRExpr* const data = statement->Ist.Store.data;
      report_store(block, statement->Ist.Store.addr, size_of(block, data), origin_of(block, data),
                   NULL);
      break;
    }
    case Ist_StoreG: {
      const IRStoreG* const store = statement->Ist.StoreG.details;
      report_store(block, store->addr, size_of(block, store->data), NULL, store->guard);
      break;
    }
    case Ist_LoadG: {
      const IRLoadG* const load = statement->Ist.LoadG.details;
      IRType result, loaded;
      typeOfIRLoadGOp(load->cvt, &result, &loaded);
      block->origins[load->dst] = report_load(block, load->addr, sizeofIRType(loaded), load->guard);
      break;
    }
    case Ist_CAS:
      add(block, statement);
      return report_atomic(block, statement->Ist.CAS.details);
    case Ist_Dirty: {
      const IRDirty* const dirty = statement->Ist.Dirty.details;
      if (VG_(strstr)(dirty->cee->name, "CPUID") != NULL) return answer_cpuid(block, statement);
      if (dirty->mFx == Ifx_Read || dirty->mFx == Ifx_Modify) {
        report_load(block, dirty->mAddr, dirty->mSize, dirty->guard);
      }
      if (dirty->mFx == Ifx_Write || dirty->mFx == Ifx_Modify) {
        report_store(block, dirty->mAddr, dirty->mSize, NULL, dirty->guard);
      }
      break;
    }
    case Ist_Exit:
      count_instructions(block);
      break;
    default:
      break;
  }
  add(block, statement);
}

static void end_block(Block* block) {
  IRSB* const out = block->out;
  count_instructions(block);
  if (block->instruction.sort == kFlush &&
      (out->jumpkind == Ijk_NoDecode || out->jumpkind == Ijk_InvalICache)) {
    // Valgrind would raise SIGILL, or search its translations for the flushed line.
    out->jumpkind = Ijk_Boring;
    out->next = constant(block->address + block->instruction.length);
  } else if (out->jumpkind == Ijk_NoDecode && block->instruction.sort != kTrap) {
    report(block, kEventUndecodable, site(block, 1));
  } else if (out->jumpkind == Ijk_Sys_syscall) {
    drop_map_sync(block);
  } else if (out->jumpkind == Ijk_Ret) {
    IRExpr* const open = binary(block, Iop_CmpNE64, read_variable(block, &open_calls), constant(0));
    IRExpr* const stack = get(block, GUEST(RSP));
    CALL(on_return, mkIRExprVec_2(stack, get(block, GUEST(RAX))), open);
  }
}

IRSB* instrument(VgCallbackClosure* closure, IRSB* in, const VexGuestLayout* layout,
                 const VexGuestExtents* extents, const VexArchInfo* host, IRType guest_word,
                 IRType host_word) {
  Block block = {.out = deepCopyIRSBExceptStmts(in), .shadow = layout->total_sizeB};
  block.origins = VG_(calloc)("origins", in->tyenv->types_used + 1, sizeof *block.origins);
  Int next = 0;
  // What comes before the first instruction is Valgrind's own.
  for (; next < in->stmts_used && in->stmts[next]->tag != Ist_IMark; ++next) {
    add(&block, in->stmts[next]);
  }
  increase(&block, &pending.cycles, cycles_of_round(in, extents->base[0]));
  for (; next < in->stmts_used; ++next) translate(&block, in->stmts[next]);
  end_block(&block);
  VG_(free)(block.origins);
  return block.out;
}
