// A sieve, a count of its flags, and trial division.
#include "common.h"

KERNEL int primes(char *is, int n) {
  int count = 0;
  for (int i = 0; i < n; i++) is[i] = 1;
  for (int i = 2; i * i < n; i++)
    if (is[i])
      for (int j = i * i; j < n; j += i) is[j] = 0;
  for (int i = 2; i < n; i++) count += is[i];
  return count;
}
KERNEL int steps(u64 n) {
  int count = 0;
  for (; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
  return count;
}
static u64 gcd(u64 a, u64 b) { return b ? gcd(b, a % b) : a; }
int main(void) {
  char *is = malloc(30000);
  u64 sum = 0;
  for (int round = 0; round < 2000; round++) sum += primes(is, 30000 - round);
  for (int n = 1; n < 300000; n++) sum += steps(n) + gcd(n, next());
  return report(sum);
}
