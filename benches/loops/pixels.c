// Arithmetic on bytes: blending, a saturating sum, an average, grey from colour, and absolute differences.
#include "common.h"

KERNEL void blend(u8 *to, const u8 *a, const u8 *alpha, int n) {
  for (int i = 0; i < n; i++) to[i] = (a[i] * alpha[i] + to[i] * (255 - alpha[i])) / 255;
}
KERNEL void brighten(u8 *to, const u8 *a, const u8 *b, int n) {
  for (int i = 0; i < n; i++) {
    int sum = a[i] + ((b[i] + to[i] + 1) >> 1);
    to[i] = sum > 255 ? 255 : sum;
  }
}
KERNEL void grey(u8 *to, const u8 *rgb, int n) {
  for (int i = 0; i < n; i++) to[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}
KERNEL int differences(const u8 *a, const u8 *b, int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += __builtin_abs(a[i] - b[i]);
  return sum;
}
int main(void) {
  int n = 2048;
  u8 *a = malloc(3 * n), *b = malloc(n), *c = malloc(n);
  u64 sum = 0;
  for (int i = 0; i < 3 * n; i++) a[i] = next();
  for (int round = 0; round < 120000; round++) {
    a[round % n] = round;
    grey(b, a, n), grey(c, a + 1, n - 1), brighten(b, a, c, n - 1), blend(c, b, a, n - 1);
    sum += differences(b, c, n - 1);
  }
  return report(sum);
}
