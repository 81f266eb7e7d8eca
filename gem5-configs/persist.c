// Writes records to a mapped range, makes each durable with clwb and sfence, and reads them back.
//
//   cc -O2 -static -mclwb -mclflushopt -o persist gem5-configs/persist.c
//
// persist.py maps the range and passes the arguments.
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <x86intrin.h>

enum { kLineBytes = 64, kLineWords = kLineBytes / sizeof(uint64_t) };

static uint64_t word_at(size_t index) { return (index + 1) * 0x9E3779B97F4A7C15U; }

static uint64_t cycles_after_fence(void) {
  _mm_mfence();
  unsigned core = 0;
  return __rdtscp(&core);
}

int main(int argc, char** argv) {
  if (argc != 4) {
    fputs("usage: persist ADDRESS RECORDS RECORD_BYTES\n", stderr);
    return 2;
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the simulator has mapped this address.
  uint64_t* const words = (uint64_t*)strtoull(argv[1], NULL, 0);
  const size_t records = strtoull(argv[2], NULL, 0);
  const size_t record_words = strtoull(argv[3], NULL, 0) / sizeof(uint64_t);
  const size_t all_words = records * record_words;

  uint64_t flushing = 0;
  for (size_t first = 0; first < all_words; first += record_words) {
    for (size_t i = first; i < first + record_words; ++i) {
      words[i] = word_at(i);
    }
    const uint64_t stored = cycles_after_fence();  // So that the line fills are not counted.
    for (size_t i = first; i < first + record_words; i += kLineWords) {
      _mm_clwb(&words[i]);
    }
    _mm_sfence();
    flushing += cycles_after_fence() - stored;
  }

  // Empty the caches, so that what is read back comes from the memory.
  for (size_t i = 0; i < all_words; i += kLineWords) {
    _mm_clflushopt(&words[i]);
  }
  _mm_mfence();
  size_t wrong = 0;
  for (size_t i = 0; i < all_words; ++i) {
    wrong += words[i] != word_at(i);
  }
  printf("read back %zu words, %zu wrong; flush and fence took %llu cycles a record\n", all_words,
         wrong, (unsigned long long)(flushing / (records ? records : 1)));
  return wrong != 0;
}
