// The game of life on bytes, and a blur whose weights come from a table.
#include "common.h"

#define N 128
static u8 world[2][N][N];
static short image[N][N], blurred[N][N];
KERNEL void generation(u8 (*to)[N], u8 (*from)[N]) {
  for (int y = 1; y < N - 1; y++)
    for (int x = 1; x < N - 1; x++) {
      int around = -from[y][x];
      for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) around += from[y + dy][x + dx];
      to[y][x] = around == 3 || (around == 2 && from[y][x]);
    }
}
KERNEL void blur(void) {
  static const int weight[3][3] = {{1, 2, 1}, {2, 4, 2}, {1, 2, 1}};
  for (int y = 0; y < N - 2; y++)
    for (int x = 0; x < N - 2; x++) {
      int sum = 0;
      for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++) sum += weight[dy][dx] * image[y + dy][x + dx];
      blurred[y][x] = sum / 16;
    }
}
int main(void) {
  u64 sum = 0;
  for (int i = 0; i < N * N; i++) world[0][i / N][i % N] = next() & 1, image[i / N][i % N] = next();
  for (int round = 0; round < 8000; round++) {
    generation(world[~round & 1], world[round & 1]), blur();
    sum = sum * 3 + world[0][round % N][60] + blurred[round % N][9];
  }
  return report(sum);
}
