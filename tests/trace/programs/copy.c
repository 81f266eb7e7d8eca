// Makes one copy: FILE OFFSET SIZE FLAGS.
#include <libpmem.h>
#include <stdlib.h>

int main(int argc, char** argv) {
  static char data[1 << 16];
  if (argc != 5) return 1;
  char* file = pmem_map_file(argv[1], sizeof data, PMEM_FILE_CREATE, 0600, NULL, NULL);
  if (file == NULL) return 1;
  pmem_memcpy(file + atoi(argv[2]), data, atoi(argv[3]), atoi(argv[4]));
  return 0;
}
