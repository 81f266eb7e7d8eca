// Loads a word of each record of a mapped range, in a shuffled order. Each load waits for the last.
//
//   cc -O2 -static -o chase gem5-configs/chase.c
//
// persist.py maps the range, which holds zeros, and passes the arguments.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

static uint64_t cycles_after_loads(void) {
  _mm_mfence();
  unsigned core = 0;
  return __rdtscp(&core);
}

int main(int argc, char** argv) {
  const size_t records = argc == 4 ? strtoull(argv[2], NULL, 0) : 0;
  if (records == 0 || (records & (records - 1)) != 0) {
    fputs("usage: chase ADDRESS RECORDS RECORD_BYTES, where RECORDS is a power of two\n", stderr);
    return 2;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the simulator has mapped this address.
  const char* const start = (const char*)strtoull(argv[1], NULL, 0);
  const size_t record_bytes = strtoull(argv[3], NULL, 0);

  uint64_t zero = 0;
  size_t record = 0;
  const uint64_t began = cycles_after_loads();
  for (size_t done = 0; done < records; ++done) {
    zero = *(const volatile uint64_t*)(start + record * record_bytes + zero);
    record = (record * 1664525 + 1013904223) & (records - 1);
  }
  const uint64_t cycles = cycles_after_loads() - began;
  printf("a load took %.1f cycles\n", (double)cycles / (double)records);
  return 0;
}
