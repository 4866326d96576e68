// A struct of arrays, whose pointers and length are read through the struct in each iteration.
#include "common.h"

typedef struct { float *x, *v; int *bounces, count; float limit; } Swarm;
KERNEL void move(Swarm *s, float dt) {
  for (long i = 0; i < s->count; i++) s->x[i] += s->v[i] * dt;
}
KERNEL void bounce(Swarm *s) {
  for (int i = 0, n = s->count; i < n; i++) {
    int out = s->x[i] > s->limit | s->x[i] < 0;
    s->v[i] = out ? -s->v[i] : s->v[i];
    s->bounces[i] += out;
  }
}
int main(void) {
  Swarm s = {malloc(4000), malloc(4000), malloc(4000), 1000, 512};
  u64 sum = 0;
  for (int i = 0; i < s.count; i++) s.x[i] = next() % 512, s.v[i] = next() % 16, s.bounces[i] = 0;
  for (int round = 0; round < 200000; round++) move(&s, 0.5f), bounce(&s);
  for (int i = 0; i < s.count; i++) sum = sum * 3 + s.bounces[i];
  return report(sum);
}
