// Loops that the optimizer rewrites under conditions, at the edges of those conditions.
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline))
#define SEARCH(name, type, order)                          \
  KERNEL int name(const type *a, int n, type *result) {    \
    type best = a[0];                                      \
    int at = -7;                                           \
    for (int i = 1; i < n; i++)                            \
      if (a[i] order best) best = a[i], at = 3 * i;        \
    return *result = best, at;                             \
  }
SEARCH(first_least, int, <) SEARCH(last_greatest, int, >=) SEARCH(last_byte, unsigned char, <=)
SEARCH(first_float, float, >) SEARCH(last_float, float, <=)

KERNEL int from_offset(const int *a, unsigned start, unsigned n) {
  int sum = 0;
  for (unsigned i = 0; i < n; i++) sum += a[start + i];
  return sum;
}
KERNEL unsigned up_to(unsigned first, unsigned last, const int *a) {
  unsigned sum = 0;
  for (unsigned i = first; i <= last; i += 2) sum += *a++ ^ i;
  return sum;
}
KERNEL void every(int *y, const int *x, int n, int step) { for (int i = 0; i < n; i++) y[i * step] += x[i * step]; }
KERNEL void ring(int *y, const int *x, int n, int by, int size) { for (int i = 0; i < n; i++) y[i] += x[(i + by) % size]; }
KERNEL void into(int *sum, const int *a, int n) { for (int i = 0; i < n; i++) *sum += a[i]; }
KERNEL int ones(unsigned long x) { int n = 0; do n++; while (x &= x - 1); return n; }
KERNEL int digits(unsigned x) { int n = 0; while (x) x >>= 1, n++; return n; }
KERNEL long length(const char *s) { const char *end = s; while (*end) end++; return end - s; }
KERNEL unsigned long product(unsigned n) { return n < 2 ? 3 : n % 5 ? n * product(n - 1) : product(n - 2); }
KERNEL unsigned words(const unsigned char *p) {
  return (p[0] | p[1] << 8 | p[2] << 16 | (unsigned)p[3] << 24) + (p[5] << 8 | p[6]) + (p[1] | p[3] << 8);
}

static unsigned state = 1, hash;
static unsigned next(void) { return (state = state * 1664525 + 1013904223) >> 8; }
static void mix(unsigned x) { hash = hash * 31 + x; }

int main(void) {
  // Room for any unsigned index, of which only the two ends are touched.
  int *huge = mmap(0, 4ul << 32, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  for (int i = 0; i < 200 && huge != MAP_FAILED; i++) huge[i] = next(), huge[~0u - i] = next();
  for (int n = 1; n < 130; n += 1 + n / 16, printf("%u\n", hash)) {
    int a[400], b[400], least;
    unsigned char bytes[131], byte;
    union { float value; unsigned bits; } found;
    float floats[130];
    for (int round = 0; round < 20; round++) {
      for (int i = 0; i < 400; i++) a[i] = next() % (round * round + 1) - 3, b[i] = next() % 9;
      for (int i = 0; i < 130; i++) bytes[i] = a[i], floats[i] = (float[]){0.0, -0.0, NAN, a[i] * (round & 1)}[next() % 4];
      mix(first_least(a, n, &least)), mix(least), mix(last_greatest(a, n, &least)), mix(least);
      mix(last_byte(bytes, n, &byte)), mix(byte);
      mix(first_float(floats, n, &found.value)), mix(found.bits), mix(last_float(floats, n, &found.value)), mix(found.bits);
      if (huge != MAP_FAILED) mix(from_offset(huge, 7 - round * 5, n));
      mix(up_to(-2 - 2 * n - round, -3, a)), mix(up_to(round, n, a));
      every(b + 130, a + 130, n, round % 4 - 1), ring(b, a + 20, n, round - 3, round % 3 ? n : round % 2 ? -40 : 17);
      into(round % 2 ? b + round : a, b, n);
      for (int i = 0; i < 400; i++) mix(a[i] + b[i]);
      bytes[n] = 0, mix(length((char *)bytes)), mix(words(bytes + round));
      mix(ones((unsigned long)(round * next()) << 2 * round)), mix(digits(round * next() << round)), mix(product(n));
    }
  }
  return 0;
}
