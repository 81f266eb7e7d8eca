// kernels NAME N: runs a kernel on N x N arrays of doubles, swept in row order. The three are
// those that PolyBench calls atax, jacobi-2d-imper and fdtd-2d. The last two make many steps there,
// so here one that is not timed leaves the caches as they would be.
#include <stdlib.h>

#define APART __attribute__((noipa)) static

/// y = Aᵀ(Ax)
APART void atax(long n, double a[n][n], const double* x, double* y) {
  for (long row = 0; row < n; ++row) {
    double dot = 0;
    for (long column = 0; column < n; ++column) dot += a[row][column] * x[column];
    for (long column = 0; column < n; ++column) y[column] += a[row][column] * dot;
  }
}

APART void jacobi(long n, double a[n][n], double b[n][n]) {
  for (long i = 1; i < n - 1; ++i) {
    for (long j = 1; j < n - 1; ++j) {
      b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
    }
  }
  for (long i = 1; i < n - 1; ++i) {
    for (long j = 1; j < n - 1; ++j) a[i][j] = b[i][j];
  }
}

APART void fdtd(long n, double ex[n][n], double ey[n][n], double hz[n][n]) {
  for (long i = 1; i < n; ++i) {
    for (long j = 0; j < n; ++j) ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
  }
  for (long i = 0; i < n; ++i) {
    for (long j = 1; j < n; ++j) ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
  }
  for (long i = 0; i < n - 1; ++i) {
    for (long j = 0; j < n - 1; ++j) {
      hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
    }
  }
}

static void* filled(long count) {
  double* const values = aligned_alloc(64, (count * sizeof *values + 63) / 64 * 64);
  for (long i = 0; i < count; ++i) values[i] = 1.5;
  return values;
}

APART void step(const char* name, long n, void* first, void* second, void* third) {
  if (name[0] == 'a') atax(n, first, second, third);
  if (name[0] == 'j') jacobi(n, first, second);
  if (name[0] == 'f') fdtd(n, first, second, third);
}

APART void timed_step(const char* name, long n, void* first, void* second, void* third) {
  step(name, n, first, second, third);
}

int main(int words, char** word) {
  if (words != 3) return 2;
  const char* const name = word[1];
  const long n = atol(word[2]);
  void* const first = filled(n * n);
  void* const second = filled(name[0] == 'a' ? n : n * n);
  void* const third = filled(name[0] == 'f' ? n * n : n);
  if (name[0] != 'a') step(name, n, first, second, third);
  timed_step(name, n, first, second, third);
  return 0;
}
