// The Mandelbrot set, and a polynomial by the rule of Horner.
#include "common.h"

KERNEL int escape(double x, double y) {
  double re = 0, im = 0;
  int i = 0;
  for (; i < 100 && re * re + im * im <= 4; i++) {
    double square = re * re - im * im + x;
    im = 2 * re * im + y, re = square;
  }
  return i;
}
KERNEL void evaluate(float *y, const float *x, const float *c, int n) {
  for (int i = 0; i < n; i++) {
    float value = 0;
    for (int k = 0; k < 12; k++) value = value * x[i] + c[k];
    y[i] = value;
  }
}
int main(void) {
  static float x[1000], y[1000], c[12];
  u64 sum = 0;
  for (int i = 0; i < 1000; i++) x[i] = (int)(next() % 5) - 2, c[i % 12] = next() % 7;
  for (int i = 0; i < 640000; i++) sum += escape(i % 800 / 256.0 - 2, i / 800 / 256.0 - 1.5) > 20;
  for (int round = 0; round < 60000; round++) evaluate(y, x, c, 1000), sum += (long long)y[round % 1000];
  return report(sum / 100);
}
