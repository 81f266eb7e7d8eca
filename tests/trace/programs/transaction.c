// Overwrites an array in one libpmemobj transaction, and prints the array's place in the pool.
#include <libpmemobj.h>
#include <stdio.h>
#include <string.h>

enum { kBytes = 1000 };

int main(int argc, char** argv) {
  if (argc != 2) return 1;
  PMEMobjpool* pool = pmemobj_open(argv[1], "");
  if (pool == NULL) pool = pmemobj_create(argv[1], "", PMEMOBJ_MIN_POOL, 0600);
  if (pool == NULL) return 1;
  const PMEMoid root = pmemobj_root(pool, kBytes);
  char* array = pmemobj_direct(root);

  pmemobj_tx_begin(pool, NULL, TX_PARAM_NONE);
  pmemobj_tx_add_range(root, 0, kBytes);
  memset(array, array[0] + 1, kBytes);
  pmemobj_tx_commit();
  if (pmemobj_tx_end() != 0) return 1;

  printf("%llu %d\n", (unsigned long long)root.off, kBytes);
  pmemobj_close(pool);
  return 0;
}
