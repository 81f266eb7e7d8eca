// threads KIND: four threads, or processes, that wait for each other in that way. The comments say
// how many units of work must follow one another.
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kThreads = 4, kUnit = 1000000, kPieces = 250, kLateMicroseconds = 100000 };

static const char* kind;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphores[kThreads + 1];
static atomic_int word, turn, arrived, round_number;

static int is(const char* name) { return strcmp(kind, name) == 0; }

static void work(long rounds) { __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds)::"memory"); }

static void lock(char how) {
  if (how == 'm') pthread_mutex_lock(&mutex);
  if (how == 'r') pthread_rwlock_rdlock(&rwlock);
  if (how == 'w') pthread_rwlock_wrlock(&rwlock);
  if (how == 'b') sem_wait(&semaphores[0]);
  while (how == 't' && pthread_mutex_trylock(&mutex) != 0) continue;
  while (how == 's' && atomic_exchange(&word, 1)) {
    while (word) __builtin_ia32_pause();
  }
}

static void unlock(char how) {
  if (how == 'm' || how == 't') pthread_mutex_unlock(&mutex);
  if (how == 'b') sem_post(&semaphores[0]);
  if (how == 'r' || how == 'w') pthread_rwlock_unlock(&rwlock);
  if (how == 's') atomic_store_explicit(&word, 0, memory_order_release);
}

static void spin_at_barrier(void) {
  const int round = round_number;
  if (++arrived < kThreads) {
    while (round_number == round) __builtin_ia32_pause();
  } else {
    arrived = 0;
    ++round_number;
  }
}

static void take_turn(long number) {
  // A thread that a busy host starts only when its turn has come has no wait to replay.
  ++arrived;
  while (number == 0 && arrived < kThreads) usleep(kLateMicroseconds / 10);
  if (is("spin")) {
    while (turn != number) continue;
  } else if (is("yield")) {
    while (turn != number) sched_yield();
  } else if (is("semaphore")) {
    sem_wait(&semaphores[number]);
  } else {
    pthread_mutex_lock(&mutex);
    while (turn != number) pthread_cond_wait(&condition, &mutex);
    pthread_mutex_unlock(&mutex);
  }
  work(kUnit);
  pthread_mutex_lock(&mutex);
  ++turn;
  pthread_cond_broadcast(&condition);
  pthread_mutex_unlock(&mutex);
  sem_post(&semaphores[number + 1]);
}

static void* run(void* argument) {
  const long number = (long)argument;
  if (is("apart") || is("one-by-one") || is("processes")) {
    work(kUnit);  // 1, or 4 one by one
  } else if (strstr(kind, "-inside") != NULL || strstr(kind, "-outside") != NULL) {
    const long inside = strstr(kind, "-inside") != NULL ? kUnit / kPieces : kUnit / kPieces / 10;
    for (int piece = 0; piece < kPieces; ++piece) {
      lock(kind[0]);
      work(inside);  // 4 inside, but 1 for readers
      unlock(kind[0]);
      work(kUnit / kPieces - inside + 1);  // 1 outside
    }
  } else if (strstr(kind, "barrier") != NULL) {
    for (long round = 0; round < kThreads; ++round) {
      // On a busy host, the thread with the work need not be the last to come.
      if (is("own-barrier-late") && round != number) usleep(kLateMicroseconds);
      work(round == number ? kUnit : 1);  // 4
      is("barrier") ? (void)pthread_barrier_wait(&barrier) : spin_at_barrier();
    }
  } else {
    take_turn(number);  // 4
  }
  return NULL;
}

int main(int words, char** word) {
  kind = word[words - 1];
  pthread_barrier_init(&barrier, NULL, kThreads);
  for (int i = 0; i <= kThreads; ++i) sem_init(&semaphores[i], 0, i == 0);
  pthread_t threads[kThreads];
  work(kUnit);  // 1 more
  for (long i = 0; i < kThreads; ++i) {
    if (!is("processes")) {
      pthread_create(&threads[i], NULL, run, (void*)i);
    } else if (fork() == 0) {
      _exit(run(NULL) != NULL);
    }
    if (is("one-by-one")) pthread_join(threads[i], NULL);
  }
  for (int i = 0; i < kThreads && !is("one-by-one"); ++i) {
    is("processes") ? wait(NULL) : pthread_join(threads[i], NULL);
  }
  work(kUnit);  // 1 more
  return 0;
}
