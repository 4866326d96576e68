// Two halves that different compilers build: with CALLEE the functions, without it their caller.
#include <stdarg.h>
#include <stdio.h>

struct pair { long a, b; };
struct floats { float x, y, z; };
struct doubles { double x, y, z, w; };
struct mixed { int id; double weight; };
struct tiny { char a, b, c; };
struct medium { long cells[3]; };
struct huge { int cells[301]; };
typedef float quad __attribute__((vector_size(16)));
typedef int duo __attribute__((vector_size(8)));
typedef __int128 wide;
#ifdef __x86_64__
typedef __float128 precise;
#else
typedef long double precise;
#endif

long narrow(signed char a, unsigned char b, short c, unsigned short d, int e, unsigned f, _Bool g, int h, signed char i,
            unsigned j);
signed char negate(signed char c);
unsigned flip(unsigned x);
double crowded(float a, double b, float c, double d, float e, double f, float g, double h, float i, double j, int k,
               long l, long m, long n, long o, long p, long q, float r, double s);
wide spilled(long a, wide b, long c, long d, wide e, wide f, long g, wide h);
wide last_register(long a, long b, long c, long d, long e, long f, long g, wide h, long i);
precise ninth(int n, precise a, precise b, precise c, precise d, precise e, precise f, precise g, float h, precise i);
struct floats scale(struct floats v, float by);
struct doubles unsplit(struct doubles a, struct floats b, struct floats c, float d, struct doubles e);
struct pair late(long a, long b, long c, long d, long e, long f, long g, struct pair p, long h);
struct mixed heavier(struct mixed a, struct mixed b);
struct tiny rotate(struct tiny t);
struct medium change(struct medium m, char c, struct huge h, struct medium n);
quad halve(quad q, duo d);
double sum(const char *kinds, ...);
void say(char *text, long a, long b, long c, long d, long e, long f, long g, double h, const char *format, ...);
long apply(long (*function)(int, ...), int x);
long count(void);
extern int calls;
extern int missing __attribute__((weak));

#ifdef CALLEE
int calls;
static _Thread_local long counted = 40;
long narrow(signed char a, unsigned char b, short c, unsigned short d, int e, unsigned f, _Bool g, int h, signed char i,
            unsigned j) {
  return (long)a + b + c + d + e + f + g + h + i + j + (f == 4000000000u);
}
signed char negate(signed char c) { return -c; }
unsigned flip(unsigned x) { return ~x; }
double crowded(float a, double b, float c, double d, float e, double f, float g, double h, float i, double j, int k,
               long l, long m, long n, long o, long p, long q, float r, double s) {
  return a + b + c + d + e + f + g + h + 10 * i + 100 * j + k + l + m + n + o + p + 1000 * q + 10000 * r + 100000 * s;
}
wide spilled(long a, wide b, long c, long d, wide e, wide f, long g, wide h) { return a + b + c * d + 2 * e - f + g + h; }
wide last_register(long a, long b, long c, long d, long e, long f, long g, wide h, long i) { return h - i + g; }
precise ninth(int n, precise a, precise b, precise c, precise d, precise e, precise f, precise g, float h, precise i) {
  return n * a + d - g / i + h;
}
struct floats scale(struct floats v, float by) { return (struct floats){v.x * by, v.y * by, v.z * by}; }
struct doubles unsplit(struct doubles a, struct floats b, struct floats c, float d, struct doubles e) {
  return (struct doubles){a.w + b.z, c.x + c.y * c.z, d, e.x - e.w};
}
struct pair late(long a, long b, long c, long d, long e, long f, long g, struct pair p, long h) {
  return (struct pair){p.b + g, p.a + h};
}
struct mixed heavier(struct mixed a, struct mixed b) { return calls++, a.weight > b.weight ? a : b; }
struct tiny rotate(struct tiny t) { return (struct tiny){t.b, t.c, t.a}; }
struct medium change(struct medium m, char c, struct huge h, struct medium n) {
  m.cells[0] += c + h.cells[300]++;
  m.cells[2] += n.cells[2];
  return m;
}
quad halve(quad q, duo d) { return q / 2 + (float)d[1]; }
double sum(const char *kinds, ...) {
  va_list list, again;
  va_start(list, kinds);
  va_copy(again, list);
  double total = va_arg(again, int);
  for (; *kinds; kinds++) {
    total += *kinds == 'i'   ? va_arg(list, int)
             : *kinds == 'd' ? va_arg(list, double)
             : *kinds == 'w' ? (long)(va_arg(list, wide) >> 64)
                             : va_arg(list, struct pair).b;
  }
  va_end(again);
  va_end(list);
  return total;
}
void say(char *text, long a, long b, long c, long d, long e, long f, long g, double h, const char *format, ...) {
  va_list list;
  va_start(list, format);
  vsprintf(text + sprintf(text, "%ld %g ", g, h), format, list);
  va_end(list);
}
long apply(long (*function)(int, ...), int x) { return function(x, 2.5, 3L); }
long count(void) { return counted += 1 + (&missing != 0); }
#else
static long callback(int x, ...) {
  va_list list;
  va_start(list, x);
  double factor = va_arg(list, double);
  long result = x * factor + va_arg(list, long);
  va_end(list);
  return result;
}

int main(void) {
  printf("%ld %ld %d\n", narrow(-1, 200, -300, 60000, -5, 4000000000u, 1, -7, -8, 3000000000u), (long)negate(7),
         flip(1) == 4294967294u);
  printf("%.1f\n", crowded(1, 1, 1, 1, 1, 1, 1, 0.5, 2, 3, -1, 1, 1, 1, 1, -2, 4, 5, 6));
  wide one = (wide)1 << 64, a = spilled(1, 3 * one, 2, 3, 5 * one + 1, one, 7, 8 * one);
  wide b = last_register(0, 0, 0, 0, 0, 0, 1, 9 * one + 6, 2);
  printf("%ld %ld %ld %ld\n", (long)(a >> 64), (long)a, (long)(b >> 64), (long)b);
  struct floats v = scale((struct floats){1, 2, 3}, 1.5f);
  struct doubles u = unsplit((struct doubles){1, 2, 3, 4}, v, (struct floats){5, 6, 7}, 8, (struct doubles){9, 0, 0, 2});
  printf("%g %g %g %g %g %g\n", v.x, v.y, u.x, u.y, u.z, u.w);
  struct pair p = late(0, 0, 0, 0, 0, 0, 1, (struct pair){10, 20}, 2);
  struct mixed m = heavier((struct mixed){1, 0.5}, (struct mixed){2, 2.5});
  struct tiny t = rotate((struct tiny){1, 2, 3});
  printf("%ld %ld %d %g %d %d%d%d\n", p.a, p.b, m.id, m.weight, calls, t.a, t.b, t.c);
  struct huge h = {.cells[300] = 100};
  struct medium before = {{1, 2, 3}}, after = change(before, 5, h, before);
  printf("%ld %ld %ld %d %g\n", after.cells[0], after.cells[2], before.cells[0], h.cells[300],
         halve((quad){1, 2, 3, 4}, (duo){5, 6})[2]);
  printf("%g\n", sum("idwdddddddddiipwiii", -1, .5, 2 * one, 1., 1., 1., 1., 1., 1., 1., 1., 10., 3, 4, p, one, 5, 6, 7));
  printf("%g\n", (double)ninth(3, 100, 0, 0, 20, 0, 0, 1, 5, 8));
  char text[80];
  say(text, 0, 0, 0, 0, 0, 0, 7, 1.5, "%s %g %d", "and", 2.5, -3);
  count();
  printf("%s %ld %ld\n", text, apply(callback, 4), count());
}
#endif
