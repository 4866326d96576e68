// Recursion: with two calls, in tail position, and over a tree.
#include "common.h"

typedef struct Tree { struct Tree *left, *right; int key; } Tree;
KERNEL int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
KERNEL int ackermann(int m, int n) { return m == 0 ? n + 1 : ackermann(m - 1, n == 0 ? 1 : ackermann(m, n - 1)); }
static int has(const Tree *t, int key) { return t && (t->key == key || has(key < t->key ? t->left : t->right, key)); }
static u64 total(const Tree *t) { return t ? total(t->left) + t->key + total(t->right) : 0; }
static Tree *grow(int low, int high) {
  if (low >= high) return 0;
  Tree *t = malloc(sizeof *t);
  int middle = (low + high) / 2;
  *t = (Tree){grow(low, middle), grow(middle + 1, high), 2 * middle};
  return t;
}
int main(void) {
  Tree *t = grow(0, 1000);
  u64 sum = fibonacci(35 + next() % 1) + ackermann(3, 8 + next() % 1);
  for (int round = 0; round < 1000000; round++) sum += has(t, next() % 2000);
  for (int round = 0; round < 8000; round++) t->key++, sum += total(t);
  return report(sum);
}
