// Steps that are not one element: complex numbers, a reversal, a stride that is a parameter, and indices.
#include "common.h"

typedef struct { float re, im; } Complex;
KERNEL void turn(Complex *a, const Complex *b, int n) {
  for (int i = 0; i < n; i++)
    a[i] = (Complex){a[i].re * b[i].re - a[i].im * b[i].im, a[i].re * b[i].im + a[i].im * b[i].re};
}
KERNEL void reverse(int *a, int n) {
  for (int i = 0, j = n - 1; i < j; i++, j--) {
    int held = a[i];
    a[i] = a[j], a[j] = held;
  }
}
KERNEL void add_every(int *y, const int *x, int n, int step) {
  for (int i = 0; i < n; i++) y[i * step] += 3 * x[i * step];
}
KERNEL int gathered(const int *a, const int *at, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += a[at[i]] & 255;
  return sum;
}
int main(void) {
  static Complex a[500], b[500];
  static int x[1000], y[1000], at[1000];
  u64 sum = 0;
  for (int i = 0; i < 500; i++) a[i] = (Complex){next() % 9, next() % 9}, b[i] = (Complex){0, 1};
  for (int i = 0; i < 1000; i++) x[i] = next() % 100, at[i] = next() % 1000;
  for (int round = 0; round < 120000; round++) {
    turn(a, b, 500), reverse(x, 1000 - round % 2), add_every(y, x, 1000, 1 + (round == 77777) * -1);
    sum += gathered(y, at, 300) + (long long)a[round % 500].re;
  }
  return report(sum);
}
