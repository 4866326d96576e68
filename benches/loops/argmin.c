// The position of the least of some integers, and of the greatest of some floats.
#include "common.h"

KERNEL int least(const int *a, int n) {
  int best = a[0], at = 0;
  for (int i = 1; i < n; i++)
    if (a[i] < best) best = a[i], at = i;
  return at;
}
KERNEL int greatest(const float *a, int n) {
  int at = 0;
  for (int i = 1; i < n; i++)
    if (a[i] > a[at]) at = i;
  return at;
}
int main(void) {
  int n = 3001, *a = malloc(n * 4);
  float *b = malloc(n * 4);
  u64 sum = 0;
  for (int i = 0; i < n; i++) b[i] = a[i] = next();
  for (int round = 0; round < 12000; round++) {
    int low = least(a, n), high = greatest(b, n);
    sum = sum * 3 + low + high;
    b[high] = a[low] = next();
  }
  return report(sum);
}
