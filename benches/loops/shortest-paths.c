// Floyd and Warshall: a row is updated in place from itself and from another.
#include "common.h"

#define N 100
static int path[N][N];
KERNEL void close(int n, int d[N][N]) {
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) d[i][j] = d[i][j] < d[i][k] + d[k][j] ? d[i][j] : d[i][k] + d[k][j];
}
int main(void) {
  u64 sum = 0;
  for (int round = 0; round < 150; round++) {
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++) path[i][j] = next() % 1000 + 1;
    close(N, path);
    sum += path[round % N][7];
  }
  return report(sum);
}
