// Known instructions on the mapped file that its argument names. A second one makes it fail.
#include <fcntl.h>
#include <immintrin.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PART __attribute__((noipa))

PART void every_kind(char* data) {
  __asm__ volatile(
      "mov %0, %%r13; mov $3, %%r12\n"
      "mov 8(%%r13), %%eax\n"  // Its value is never used.
      "mov $0, %%eax; nop; nop\n"
      "movw $1, 66(%%r13)\n"
      "clwb 64(%%r13)\n"
      "clflushopt 0x1000(%%r13,%%r12,8)\n"
      "lea 512(%%r13), %%r12; clflush -64(%%r12)\n"
      "clwb (%%r12)\n"
      "sfence\n"
      "vmovntdq %%ymm0, 1024(%%r13); vmovntps %%ymm0, 1056(%%r13)\n"
      "movnti %%rax, 2048(%%r13); movntdq %%xmm0, 2112(%%r13)\n"
      "lfence; mfence\n"
      "lock incq 128(%%r13)\n"
      "addl $1, 192(%%r13)\n" ::"r"(data)
      : "rax", "r12", "r13", "memory");
}

/// Each address comes from the load three before it.
PART void three_chains(char* data) {
  __asm__ volatile(
      "mov (%0), %%r8; mov 64(%0), %%r9; mov 128(%0), %%r10\n"
      "mov 256(%0,%%r8), %%r8; mov 320(%0,%%r9), %%r9; mov 384(%0,%%r10), %%r10\n" ::"r"(data)
      : "r8", "r9", "r10");
}

PART double slow_chain(const double* values, long count) {
  double sum = 0;
  for (long i = 0; i < count; ++i) sum = sum * sum + values[i];
  return sum;
}

/// Every variable lives on the stack, and is loaded again each time.
PART __attribute__((optimize("O0"))) long unoptimised_chase(const long* links) {
  long at = 0;
  for (int step = 0; step < 500; ++step) at = links[at] + 520 * (step + 1);
  return at;
}

static inline void persist(long* word) { _mm_clwb(word), _mm_sfence(); }

PART void costs(long* words) {
  static long source[8192];
  for (long i = 0; i < 8000; ++i) {
    words[(i * 2654435761 % 16381) * 32] = i;  // scattered store
    persist(&words[(i * 2654435761 % 16381) * 32]);
  }
  long* (*volatile copy)(long*, long*, size_t) = (void*)memcpy;
  copy(source, words + 600000, sizeof source);  // copy
  long at = 0;
  for (long i = 0; i < 20000; ++i) at = words[at] + 700000 + i * 7919 % 40000 * 8;  // chase
  source[0] = at;
}

PART int deep(void) {
  volatile char bytes[40 << 20];
  for (long i = sizeof bytes - 1; i >= 0; i -= 1 << 16) bytes[i] = 7;
  return bytes[sizeof bytes - 1];
}

int fail(const char* how) __asm__("_ZN12_GLOBAL__N_14failEv");
PART int fail(const char* how) {
  if (strcmp(how, "trap") == 0) __builtin_trap();
  if (strcmp(how, "deep") == 0) return deep();
  if (strcmp(how, "huge") == 0) {
    return mmap(NULL, 1L << 40, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == MAP_FAILED;
  }
  if (strcmp(how, "child") == 0 && fork() != 0) return wait(NULL), 7;
  __asm__ volatile("vpaddd %zmm0, %zmm0, %zmm0");
  return 0;
}

int main(int words, char** word) {
  if (words > 2) return fail(word[2]);
  const int file = open(word[1], O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (ftruncate(file, 16 << 20) != 0) return 1;
  // The file's first page is left out, so that addresses are offsets and not distances.
  // These flags need persistent memory, which a profile must do without.
  const int flags = MAP_SHARED_VALIDATE | MAP_SYNC;
  char* const data = mmap(NULL, 15 << 20, PROT_READ | PROT_WRITE, flags, file, 4096);
  every_kind(data);
  three_chains(data + 8192);
  slow_chain((double*)data + 2048, 10);
  unoptimised_chase((long*)data + 4096);
  costs((long*)data);
  return 7;
}
