// Makes each kind of libpmem call once, from a thread and from a child too, and is then killed.
#include <libpmem.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void* worker(void* file) {
  pmem_memset_persist((char*)file + 0x8000, 1, 512);
  return NULL;
}

int main(int argc, char** argv) {
  static char data[1024];
  int is_pmem = 0;
  if (argc != 3) return 1;
  char* file = pmem_map_file(argv[1], 1 << 20, PMEM_FILE_CREATE, 0600, NULL, &is_pmem);
  if (file == NULL || !is_pmem) return 1;

  pmem_memcpy_persist(file, data, 255);
  pmem_memcpy_nodrain(file + 0x1010, data, 300);
  pmem_drain();
  pmem_memmove(file + 0x2000, file, 64, PMEM_F_MEM_NONTEMPORAL);
  pmem_memset(file + 0x3040, 7, 512, PMEM_F_MEM_NOFLUSH);
  memset(file + 0x3000, 7, 64);
  pmem_persist(file + 0x3000, 576);
  if (file[0x3040] != 7) return 1;

  pthread_t thread;
  pthread_create(&thread, NULL, worker, file);
  pthread_join(thread, NULL);

  if (fork() == 0) {
    pmem_unmap(file, 1 << 20);  // The second file is likely to take the same addresses.
    file = pmem_map_file(argv[2], 1 << 20, PMEM_FILE_CREATE, 0600, NULL, NULL);
    pmem_memcpy(file, data, 1024, PMEM_F_MEM_TEMPORAL);
    _exit(0);
  }
  wait(NULL);
  return raise(SIGKILL);
}
