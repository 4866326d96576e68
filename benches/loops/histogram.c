// A histogram of bytes, its prefix sums, and the pass of a radix sort that uses them.
#include "common.h"

KERNEL void pass(u32 *to, const u32 *from, int n, int shift) {
  u32 count[256];
  for (int i = 0; i < 256; i++) count[i] = 0;
  for (int i = 0; i < n; i++) count[from[i] >> shift & 255]++;
  for (u32 i = 0, total = 0; i < 256; i++) {
    u32 here = count[i];
    count[i] = total, total += here;
  }
  for (int i = 0; i < n; i++) to[count[from[i] >> shift & 255]++] = from[i];
}
int main(void) {
  int n = 4000;
  u32 *a = malloc(n * 4), *b = malloc(n * 4);
  u64 sum = 0;
  for (int round = 0; round < 4000; round++) {
    for (int i = 0; i < n; i++) a[i] = next();
    pass(b, a, n, 0), pass(a, b, n, 8), pass(b, a, n, 16);
    sum += b[round % n];
  }
  return report(sum);
}
