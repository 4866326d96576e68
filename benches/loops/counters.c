// Counters of other types: unsigned ones with offsets, one that is not the bound, and a pair of pointers.
#include "common.h"

KERNEL void filter(int *restrict out, const short *in, const short *taps, u32 n, u32 count) {
  for (u32 i = 0; i + count <= n; i++) {
    int sum = 0;
    for (u32 k = 0; k < count; k++) sum += in[i + k] * taps[k];
    out[i] = sum >> 8;
  }
}
KERNEL void slopes(int *to, const int *a, u32 n) {
  for (u32 i = 1; i <= n; i++) to[i - 1] = a[i] - a[i - 1];
}
KERNEL long spread(const int *p, const int *end) {
  int low = *p, high = *p;
  for (; p != end; ++p) {
    if (*p < low) low = *p;
    if (*p > high) high = *p;
  }
  return high - low;
}
KERNEL int keep_positive(int *to, const int *a, int n) {
  int kept = 0;
  for (int i = 0; i < n; i++)
    if (a[i] > 0) to[kept++] = a[i];
  return kept;
}
int main(void) {
  static short in[1100], taps[64];
  static int out[1100], slope[1100];
  u64 sum = 0;
  for (int i = 0; i < 1100; i++) in[i] = next() % 2000, taps[i % 64] = next() % 100;
  for (int round = 0; round < 12000; round++) {
    in[round % 1100] = round % 2000;
    filter(out, in, taps, 1100, 64 - round % 2);
    for (int again = 0; again < 20; again++) slopes(slope, out, 1000 + again), sum += spread(slope, slope + 1000);
    sum += keep_positive(out, slope, 1000);
  }
  return report(sum);
}
