// Backtracking over global arrays, and a breadth-first search of a graph.
#include "common.h"

static int column[16], up[32], down[32], size;
KERNEL int place(int row) {
  if (row == size) return 1;
  int found = 0;
  for (int x = 0; x < size; x++)
    if (!column[x] && !up[row + x] && !down[row - x + size]) {
      column[x] = up[row + x] = down[row - x + size] = 1;
      found += place(row + 1);
      column[x] = up[row + x] = down[row - x + size] = 0;
    }
  return found;
}
typedef struct { int *items; long head, tail; } Queue;
KERNEL int farthest(Queue *q, const int *first, const int *edges, int *depth, int n, int start) {
  for (int i = 0; i < n; i++) depth[i] = -1;
  q->head = q->tail = depth[start] = 0, q->items[q->tail++] = start;
  while (q->head < q->tail) {
    start = q->items[q->head++];
    for (int e = first[start]; e < first[start + 1]; e++)
      if (depth[edges[e]] < 0) depth[edges[e]] = depth[start] + 1, q->items[q->tail++] = edges[e];
  }
  return depth[start];
}
int main(void) {
  static int first[2001], edges[8000], depth[2000], items[2000];
  Queue q = {items};
  size = 11;
  u64 sum = place(0);
  for (int i = 0; i < 8000; i++) edges[i] = next() % 2000, first[i / 4 + 1] = i + 1;
  for (int round = 0; round < 2000; round++) sum += farthest(&q, first, edges, depth, 2000, round);
  return report(sum);
}
