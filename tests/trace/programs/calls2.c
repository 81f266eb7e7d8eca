// Calls each function that libpmem2 hands out for a mapping, and checks that it did its work.
#include <fcntl.h>
#include <libpmem2.h>

int main(int argc, char** argv) {
  static const char data[100] = {5};
  struct pmem2_config* config;
  struct pmem2_source* source;
  struct pmem2_map* map;
  if (argc != 2 || pmem2_config_new(&config)) return 1;
  if (pmem2_source_from_fd(&source, open(argv[1], O_RDWR))) return 1;
  pmem2_config_set_required_store_granularity(config, PMEM2_GRANULARITY_PAGE);
  if (pmem2_map_new(&map, config, source)) return 1;
  char* file = pmem2_map_get_address(map);

  pmem2_get_memset_fn(map)(file, 7, 4096, 0);
  pmem2_get_memcpy_fn(map)(file + 0x1000, data, sizeof data, 0);
  pmem2_get_memmove_fn(map)(file + 0x2000, file, 64, PMEM2_F_MEM_NODRAIN);
  file[0x3000] = 1;
  pmem2_get_flush_fn(map)(file + 0x3000, 8);
  pmem2_get_drain_fn(map)();
  file[0x4000] = 1;
  pmem2_get_persist_fn(map)(file + 0x4000, 8);
  return file[0x1000] != 5 || file[0x2000] != 7;
}
