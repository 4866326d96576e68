// Dynamic programming: the distance of two strings, and a knapsack that is filled downwards.
#include "common.h"

static int min(int a, int b) { return a < b ? a : b; }
KERNEL int distance(const char *a, const char *b, int n, int *row) {
  for (int j = 0; j <= n; j++) row[j] = j;
  for (int i = 1; i <= n; i++) {
    int corner = row[0]++;
    for (int j = 1; j <= n; j++) {
      int above = row[j];
      row[j] = min(min(above, row[j - 1]) + 1, corner + (a[i - 1] != b[j - 1]));
      corner = above;
    }
  }
  return row[n];
}
KERNEL int knapsack(const char *weight, const char *value, int n, int *best, int room) {
  for (int w = 0; w <= room; w++) best[w] = 0;
  for (int i = 0; i < n; i++)
    for (int w = room; w >= weight[i]; w--)
      if (best[w - weight[i]] + value[i] > best[w]) best[w] = best[w - weight[i]] + value[i];
  return best[room];
}
int main(void) {
  char a[200], b[200];
  int row[1001];
  u64 sum = 0;
  for (int round = 0; round < 600; round++) {
    for (int i = 0; i < 200; i++) a[i] = 40 + next() % 9, b[i] = 40 + next() % 9;
    sum += distance(a, b, 200, row) + knapsack(a, b, 60, row, 1000);
  }
  return report(sum);
}
