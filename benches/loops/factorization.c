// Triangular loops: an LU factorization, a product with a transposed matrix, and a transposition.
#include "common.h"

#define N 80
static double a[N][N], t[N][N], x[N], y[N];
KERNEL void factor(int n, double m[N][N]) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      m[i][k] /= m[k][k];
      for (int j = k + 1; j < n; j++) m[i][j] -= m[i][k] * m[k][j];
    }
}
KERNEL void transpose(int n, double to[N][N], double m[N][N]) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) to[j][i] = m[i][j];
}
KERNEL void normal(int n, double m[N][N], double *in, double *out) {
  for (int i = 0; i < n; i++) out[i] = 0;
  for (int i = 0; i < n; i++) {
    double dot = 0;
    for (int j = 0; j < n; j++) dot += m[i][j] * in[j];
    for (int j = 0; j < n; j++) out[j] += m[i][j] * dot;
  }
}
int main(void) {
  u64 sum = 0;
  for (int i = 0; i < N * N; i++) t[i / N][i % N] = next() % 8 + (i % (N + 1) ? 0 : 900), x[i % N] = i % 3;
  for (int round = 0; round < 1500; round++) {
    transpose(N - round % 2, a, t), factor(N - round % 2, a), normal(N - round % 2, a, x, y);
    sum += (long long)y[round % N] / 1000;
  }
  return report(sum);
}
