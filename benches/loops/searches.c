// Searches: by halves, along a list, and in a hash table.
#include "common.h"

typedef struct Link { struct Link *next; int key; } Link;
KERNEL int lower_bound(const int *a, int n, int key) {
  int low = 0;
  while (low < n) {
    int middle = (low + n) / 2;
    if (a[middle] < key) low = middle + 1;
    else n = middle;
  }
  return low;
}
KERNEL int count_above(const Link *link, int key) {
  int count = 0;
  for (; link; link = link->next) count += link->key > key;
  return count;
}
KERNEL int insert(u32 *table, u32 size, u32 key) {
  for (u32 at = key * 2654435761u % size;; at = (at + 1) % size) {
    if (table[at] == key) return 0;
    if (!table[at]) return table[at] = key, 1;
  }
}
int main(void) {
  static int sorted[4096];
  static u32 table[8191];
  static Link links[20];
  u64 sum = 0;
  for (int i = 0; i < 4096; i++) sorted[i] = 3 * i;
  for (int i = 0; i < 20; i++) links[i] = (Link){i ? &links[i - 1] : 0, next() % 12000};
  for (int round = 0; round < 2000000; round++) {
    int key = next() % 12000;
    sum += lower_bound(sorted, 4096, key) + count_above(&links[19], key) + insert(table, 8191, key / 2 + 1);
  }
  return report(sum);
}
