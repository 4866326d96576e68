// FNV-1a, CRC-32 without a table, and Adler-32.
#include "common.h"

KERNEL u64 fnv(const u8 *p, unsigned long n) {
  u64 h = 14695981039346656037ull;
  while (n--) h = (h ^ *p++) * 1099511628211ull;
  return h;
}
KERNEL u32 crc(const u8 *p, int n) {
  u32 c = ~0u;
  for (int i = 0; i < n; i++) {
    c ^= p[i];
    for (int k = 0; k < 8; k++) c = c & 1 ? c >> 1 ^ 0xEDB88320 : c >> 1;
  }
  return ~c;
}
KERNEL u32 adler(const u8 *p, int n) {
  u32 a = 1, b = 0;
  for (int i = 0; i < n; i++) a = (a + p[i]) % 65521, b = (b + a) % 65521;
  return b << 16 | a;
}
int main(void) {
  u8 text[2000];
  u64 sum = 0;
  for (int i = 0; i < 2000; i++) text[i] = next();
  for (int round = 0; round < 12000; round++) text[round % 500] = sum += fnv(text, 2000) + crc(text, 500) + adler(text, 1000);
  return report(sum);
}
