// A matrix product in the order i, k, j, on arrays of variable length.
#include "common.h"

KERNEL void multiply(int n, double c[n][n], double a[n][n], double b[n][n]) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) c[i][j] = 0;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
  }
}
int main(void) {
  int n = 60 + next() % 2;
  double *a = malloc(n * n * 8), *b = malloc(n * n * 8), *c = malloc(n * n * 8);
  u64 sum = 0;
  for (int i = 0; i < n * n; i++) a[i] = next() % 16, b[i] = next() % 16;
  for (int round = 0; round < 2500; round++) {
    a[round % n] = round % 16;
    multiply(n, (void *)c, (void *)a, (void *)b);
    sum += (long long)c[round % (n * n)];
  }
  return report(sum);
}
