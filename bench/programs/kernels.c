// kernels NAME N STEPS: runs a kernel on N x N arrays of doubles, swept in row order. The three are
// those that PolyBench calls atax, jacobi-2d-imper and fdtd-2d.
#include <stdlib.h>
#include <string.h>

#define TIMED __attribute__((noipa)) static

/// y = Aᵀ(Ax)
TIMED void timed_atax(long n, double a[restrict n][n], const double* restrict x,
                      double* restrict y) {
  for (long row = 0; row < n; ++row) {
    double dot = 0;
    for (long column = 0; column < n; ++column) dot += a[row][column] * x[column];
    for (long column = 0; column < n; ++column) y[column] += a[row][column] * dot;
  }
}

TIMED void timed_jacobi(long n, long steps, double a[restrict n][n], double b[restrict n][n]) {
  while (steps-- > 0) {
    for (long i = 1; i < n - 1; ++i) {
      for (long j = 1; j < n - 1; ++j) {
        b[i][j] = 0.2 * (a[i][j] + a[i][j - 1] + a[i][j + 1] + a[i + 1][j] + a[i - 1][j]);
      }
    }
    for (long i = 1; i < n - 1; ++i) {
      for (long j = 1; j < n - 1; ++j) a[i][j] = b[i][j];
    }
  }
}

TIMED void timed_fdtd(long n, long steps, double ex[restrict n][n], double ey[restrict n][n],
                      double hz[restrict n][n]) {
  while (steps-- > 0) {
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
}

static void* filled(long count) {
  double* const values = aligned_alloc(64, (count * sizeof *values + 63) / 64 * 64);
  for (long i = 0; i < count; ++i) values[i] = 1.5;
  return values;
}

int main(int words, char** word) {
  if (words != 4) return 2;
  const long n = atol(word[2]), steps = atol(word[3]);
  if (strcmp(word[1], "atax") == 0) timed_atax(n, filled(n * n), filled(n), filled(n));
  if (strcmp(word[1], "jacobi-2d-imper") == 0) timed_jacobi(n, steps, filled(n * n), filled(n * n));
  if (strcmp(word[1], "fdtd-2d") == 0) {
    timed_fdtd(n, steps, filled(n * n), filled(n * n), filled(n * n));
  }
  return 0;
}
