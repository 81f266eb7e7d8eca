// Makes 1,000 copies of 256 B, says so, and waits for a signal. With an argument it ignores
// SIGTERM.
#include <libpmem.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void refuse(int number) { write(STDOUT_FILENO, "no\n", 3); }

int main(int argc, char** argv) {
  if (argc > 1) signal(SIGTERM, refuse);
  const char block[256] = {1};
  char* pool = pmem_map_file("pool", 1 << 20, PMEM_FILE_CREATE, 0600, NULL, NULL);
  if (pool == NULL) return 1;
  for (int copy = 0; copy < 1000; ++copy) {
    pmem_memcpy_persist(pool + copy * sizeof block, block, sizeof block);
  }
  puts("ready");
  fflush(stdout);
  alarm(600);
  for (;;) pause();
}
