// Bit tricks: counting with a loop and with a builtin, reversing, and a product of long numbers.
#include "common.h"

KERNEL int ones(u64 x) {
  int count = 0;
  for (; x; x &= x - 1) count++;
  return count;
}
KERNEL u64 common(const u64 *a, const u64 *b, int n) {
  u64 count = 0;
  for (int i = 0; i < n; i++) count += __builtin_popcountll(a[i] & b[i]);
  return count;
}
KERNEL void swap_bytes(u32 *a, int n) {
  for (int i = 0; i < n; i++) a[i] = a[i] << 24 | (a[i] & 0xFF00) << 8 | (a[i] >> 8 & 0xFF00) | a[i] >> 24;
}
KERNEL u64 multiply_add(u64 *to, const u64 *a, u64 by, int n) {
  u64 carry = 0;
  for (int i = 0; i < n; i++) {
    unsigned __int128 product = (unsigned __int128)a[i] * by + to[i] + carry;
    to[i] = product, carry = product >> 64;
  }
  return carry;
}
int main(void) {
  static u64 a[256], b[256];
  static u32 c[512];
  u64 sum = 0;
  for (int i = 0; i < 512; i++) c[i] = next(), a[i / 2] = (u64)next() << 40 ^ next();
  for (int round = 0; round < 300000; round++) {
    swap_bytes(c, 512);
    sum += multiply_add(b, a, sum | 1, 100) + common(a, b, 256) + c[round % 512] + ones(sum);
  }
  return report(sum);
}
