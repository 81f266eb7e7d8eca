// patterns KIND FILE BYTES COUNT: makes COUNT accesses of one kind to a file of that size.
// Only the functions named timed_* are meant to be timed.
#include <fcntl.h>
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define TIMED __attribute__((noipa)) static

typedef struct Line {
  struct Line* next;
  char rest[56];
} Line;

typedef struct {
  __m256i parts[8];
} Entry;

TIMED uintptr_t timed_chase(Line* line, long count) {
  while (count-- > 0) line = line->next;
  return (uintptr_t)line;
}

/// The loads of the chase, with addresses that are known beforehand.
TIMED uintptr_t timed_gather(Line** order, long count) {
  uintptr_t sum = 0;
  for (long i = 0; i < count; ++i) sum += (uintptr_t)order[i]->next;
  return sum;
}

TIMED uintptr_t timed_scan(const Entry* entries, long count) {
  __m256i sum = _mm256_setzero_si256();
  for (long i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (int part = 0; part < 8; ++part) sum = _mm256_add_epi64(sum, entries[i].parts[part]);
  }
  return sum[0];
}

TIMED void timed_log(Entry* log, long count) {
  for (long i = 0; i < count; ++i) {
#pragma GCC unroll 8
    for (int part = 0; part < 8; ++part) {
      _mm256_stream_si256(&log[i].parts[part], _mm256_set1_epi64x(i));
    }
    _mm_sfence();
  }
}

TIMED void timed_flushed_log(Entry* log, long count) {
  for (long i = 0; i < count; ++i) {
#pragma GCC unroll 4
    for (int part = 0; part < 8; part += 2) {
      log[i].parts[part] = log[i].parts[part + 1] = _mm256_set1_epi64x(i);
      _mm_clwb(&log[i].parts[part]);
    }
    _mm_sfence();
  }
}

/// Links that many different lines in a random order.
static Line** link_lines(Line* lines, long slots, long count) {
  Line** const order = malloc(count * sizeof *order);
  for (long i = 0; i < count; ++i) {
    do order[i] = &lines[random() % slots];
    while (order[i]->next != NULL);
    order[i]->next = order[i];
    if (i > 0) order[i - 1]->next = order[i];
  }
  return order;
}

int main(int words, char** word) {
  if (words != 5) return 2;
  const long bytes = atol(word[3]), count = atol(word[4]);
  const int file = open(word[2], O_RDWR | O_CREAT | O_TRUNC, 0600);
  if (ftruncate(file, bytes) != 0) return perror(word[2]), 1;
  void* const data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (data == MAP_FAILED) return perror(word[2]), 1;
  madvise(data, bytes, MADV_RANDOM);
  unlink(word[2]);

  if (strcmp(word[1], "chase") == 0) timed_chase(*link_lines(data, bytes / 64, count), count);
  if (strcmp(word[1], "gather") == 0) timed_gather(link_lines(data, bytes / 64, count), count);
  if (strcmp(word[1], "scan") == 0) timed_scan(data, count);
  if (strcmp(word[1], "log") == 0) timed_log(data, count);
  if (strcmp(word[1], "flushed-log") == 0) timed_flushed_log(data, count);
  return 0;
}
