// Quicksort, which ends in insertion sort, and the merging of two runs.
#include "common.h"

static void swap(int *a, int *b) {
  int held = *a;
  *a = *b, *b = held;
}
KERNEL void quicksort(int *a, int n) {
  if (n < 12) {
    for (int i = 1; i < n; i++) {
      int held = a[i], j = i;
      for (; j > 0 && a[j - 1] > held; j--) a[j] = a[j - 1];
      a[j] = held;
    }
    return;
  }
  int low = 0;
  for (int i = 0; i < n - 1; i++)
    if (a[i] < a[n - 1]) swap(&a[low++], &a[i]);
  swap(&a[low], &a[n - 1]);
  quicksort(a, low), quicksort(a + low + 1, n - low - 1);
}
KERNEL void merge(int *to, const int *a, const int *b, int n) {
  int i = 0, j = 0;
  while (i < n && j < n) *to++ = a[i] <= b[j] ? a[i++] : b[j++];
  while (i < n) *to++ = a[i++];
  while (j < n) *to++ = b[j++];
}
int main(void) {
  int n = 10000, *a = malloc(n * 8), *b = malloc(n * 8);
  u64 sum = 0;
  for (int round = 0; round < 100; round++) {
    for (int i = 0; i < 2 * n; i++) a[i] = next();
    quicksort(a, n), quicksort(a + n, n);
    for (int again = 0; again < 8; again++) merge(b, a + again, a + n, n - again), sum = sum * 31 + b[round];
  }
  return report(sum);
}
