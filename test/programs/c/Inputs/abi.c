// Two halves that different compilers build: with CALLEE the functions, without it their caller.
#include <stdio.h>

struct floats { float x, y, z; };
struct mixed { int id; double weight; };
struct medium { long cells[3]; };
struct huge { int cells[300]; };
struct __attribute__((aligned(64))) aligned { long cell; };
typedef float quad __attribute__((vector_size(16)));

struct floats scale(struct floats v, float by);
struct mixed heavier(struct mixed a, struct mixed b);
struct medium change(struct medium m, char c, struct huge h, struct aligned a, struct medium n);
__int128 spilled(long a, long b, long c, long d, long e, __int128 wide, long f, long g, __int128 other);
signed char negate(signed char c);
quad halve(quad q);
extern int calls;

#ifdef CALLEE
int calls;
struct floats scale(struct floats v, float by) { return (struct floats){v.x * by, v.y * by, v.z * by}; }
struct mixed heavier(struct mixed a, struct mixed b) { return calls++, a.weight > b.weight ? a : b; }
struct medium change(struct medium m, char c, struct huge h, struct aligned a, struct medium n) {
  volatile long address = (long)&a;
  m.cells[0] += c + h.cells[299]++ + a.cell + address % 64;
  m.cells[2] += n.cells[2];
  return m;
}
__int128 spilled(long a, long b, long c, long d, long e, __int128 wide, long f, long g, __int128 other) {
  return wide * (a + b + c + d + e) + f - g + other;
}
signed char negate(signed char c) { return -c; }
quad halve(quad q) { return q / 2; }
#else
int main(int count, char **words) {
  struct floats v = scale((struct floats){1, 2, 3}, 1.5f);
  struct mixed m = heavier((struct mixed){1, 0.5}, (struct mixed){2, 2.5});
  struct huge h = {.cells[299] = 100};
  struct medium before = {{1, 2, 3}};
  char room[count + 20];
  struct medium after = change(before, -5, h, (struct aligned){1000}, before);
  __int128 wide = spilled(1, 1, 1, 1, 1, (__int128)3 << 64, 9, 2, (__int128)1 << 64);
  sprintf(room, "%d %g", negate(7), halve((quad){1, 2, 3, 4})[2]);
  printf("%g %g %d %g %d\n", v.y, v.z, m.id, m.weight, calls);
  printf("%ld %ld %ld %d\n", after.cells[0], after.cells[2], before.cells[0], h.cells[299]);
  printf("%ld %ld %s\n", (long)(wide >> 64), (long)wide, room);
}
#endif
