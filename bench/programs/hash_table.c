// hash_table POOL KEYS LOOK_UPS: fills a chained hash table in a libpmemobj pool, looks up random
// keys, and overwrites their values. It prints the bytes of the pool that those two steps move.
#include <libpmemobj.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define TIMED __attribute__((noipa)) static

// Links are offsets into the pool. All is volatile so that each access happens as it is counted.
typedef volatile struct {
  uint64_t key, next;
  uint64_t value[32];
} Node;

static PMEMobjpool* pool;
static volatile uint64_t* buckets;
static uint64_t keys;

static volatile uint64_t* bucket_of(uint64_t key) {
  return &buckets[(key * 0x9E3779B97F4A7C15 >> 32) * keys >> 32];
}

static uint64_t draw(uint64_t* state) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return (*state >> 32) * keys >> 32;
}

static void insert(uint64_t key) {
  TX_BEGIN(pool) {
    const PMEMoid object = pmemobj_tx_zalloc(sizeof(Node), 1);
    Node* const node = pmemobj_direct(object);
    node->key = node->value[0] = key;
    node->next = *bucket_of(key);
    pmemobj_tx_add_range_direct((void*)bucket_of(key), sizeof *buckets);
    *bucket_of(key) = object.off;
  }
  TX_ONABORT { abort(); }
  TX_END
}

static Node* find(uint64_t key, uint64_t* read) {
  Node* node = (Node*)((char*)pool + *bucket_of(key));
  for (*read += 16; node->key != key; *read += 16) node = (Node*)((char*)pool + node->next);
  return node;
}

TIMED uint64_t look_up(long count) {
  uint64_t state = 1, read = 0;
  for (long i = 0; i < count; ++i, read += 8) {
    const uint64_t key = draw(&state);
    if (find(key, &read)->value[0] != key) abort();
  }
  return read;
}

TIMED uint64_t update(long count) {
  static const uint64_t value[32] = {1};
  uint64_t state = 2, read = 0;
  for (long i = 0; i < count; ++i) {
    pmemobj_memcpy_persist(pool, (void*)find(draw(&state), &read)->value, value, sizeof value);
  }
  return count * sizeof value;
}

int main(int words, char** word) {
  if (words != 4) return 2;
  keys = atol(word[2]);
  pool = pmemobj_create(word[1], "table", 2 * PMEMOBJ_MIN_POOL + 400 * keys, 0600);
  if (pool == NULL) return perror(word[1]), 1;
  unlink(word[1]);
  buckets = pmemobj_direct(pmemobj_root(pool, keys * sizeof *buckets));
  for (uint64_t key = 0; key < keys; ++key) insert(key);
  printf("look_up read %lu\n", look_up(atol(word[3])));
  printf("update wrote %lu\n", update(keys));
  pmemobj_close(pool);
  return 0;
}
