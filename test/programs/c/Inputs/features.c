// What C front ends ask of a back end, beyond arithmetic and loops. Every line of output must be clang's.
#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <pthread.h>

#define OPAQUE __attribute__((noinline))
volatile int one = 1;

// Initial values.
struct __attribute__((packed)) packed { char tag; int *pointer; short count; __int128 wide; };
struct bits { unsigned a : 3; int b : 17; unsigned long c : 41; };
union either { char bytes[3]; double number; };
int numbers[100] = {1, 2, [50] = 3};
struct packed packed = {'p', &numbers[50], -2, (__int128)7 << 70};
const struct bits bits[2] = {{5, -9, 1ul << 40}, {1, 2, 3}};
union either either = {.bytes = "ab"};
const char *const words[] = {"first", "second" + 3, 0};
long past_the_end = (long)&numbers[100];
int (*printer)(const char *) = puts;
extern int missing(void) __attribute__((weak));
extern int other_numbers[100] __attribute__((alias("numbers")));
_Thread_local int own = 40;
int started;
__attribute__((constructor(200))) static void second(void) { started = started * 10 + 2; }
__attribute__((constructor(150))) static void first(void) { started = started * 10 + 1; }

static void *other_thread(void *result) {
  *(int *)result = own += 2;
  return 0;
}

static void initial_values(void) {
  printf("%c %d %d %d\n", packed.tag, *packed.pointer, packed.count, (int)(packed.wide >> 70));
  printf("%d %d %lu %s\n", bits[one - 1].a, bits[one - 1].b, (unsigned long)bits[one - 1].c, either.bytes);
  printf("%s %ld %d %d %d\n", words[one], past_the_end - (long)numbers, !missing, other_numbers[one], started);
  printer(words[0]);
  pthread_t thread;
  int theirs;
  own++;
  pthread_create(&thread, 0, other_thread, &theirs);
  pthread_join(thread, 0);
  printf("%d %d\n", own, theirs);
}

// Switches.
OPAQUE static int dense(int x) {
  switch (x) {
  case -2: case -1: x *= 3; break;
  case 0: x += one;
  case 1: x += 7; break;
  case 3: return 30 * one;
  case 4: case 6: x ^= one; break;
  case 1000: return -one;
  case 2000: case 2001: case 2003: x -= one; break;
  case 2002: return 5 + one;
  default: return 99;
  }
  return x;
}

OPAQUE static int computed(int step) {
  static void *const labels[] = {&&add, &&twice, &&done};
  int value = 1, at = 0;
add:
  value += 3;
  goto *labels[at += step];
twice:
  value *= 2;
  goto *labels[2];
done:
  return value;
}

// Variadic functions.
struct pair { double x; long y; };
struct large { long cells[5]; };

OPAQUE static double sum(const char *kinds, ...) {
  va_list list, again;
  double total = 0;
  va_start(list, kinds);
  va_copy(again, list);
  for (; *kinds; kinds++) {
    total *= 2;
    if (*kinds == 'i') total += va_arg(list, int);
    if (*kinds == 'd') total += va_arg(list, double);
    if (*kinds == 'w') total += (long)(va_arg(list, __int128) >> 64);
    if (*kinds == 'p') total += va_arg(list, struct pair).y;
    if (*kinds == 'l') total += va_arg(list, struct large).cells[4];
  }
  vprintf("%d ", again);
  va_end(again);
  va_end(list);
  return total;
}

// A second return, after the first has used the frame for other things.
static jmp_buf resume;
OPAQUE static long mix(long x) { return x * 31 + one; }
OPAQUE static long twice(long x) {
  long a = mix(x), b = mix(a), c = mix(b), d = mix(c), e = mix(d), f = mix(e), g = mix(f), h = mix(g);
  if (setjmp(resume)) return a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
  long i = mix(2), j = mix(i), k = mix(j), l = mix(k), m = mix(l), n = mix(m), o = mix(n), p = mix(o);
  printf("%ld ", mix(i + j + k + l + m + n + o + p) + i + j + k + l + m + n + o + p);
  longjmp(resume, 1);
}

static void atomics(void) {
  _Atomic unsigned char small = 250;
  _Atomic long large = 5;
  long expected = 4;
  int old = atomic_fetch_add(&small, 10), older = atomic_fetch_sub(&small, 5);
  long swapped = atomic_exchange(&large, 9), ored = atomic_fetch_or(&large, 6);
  int failed = atomic_compare_exchange_strong(&large, &expected, 0);
  small = small + 3;
  atomic_thread_fence(memory_order_acquire);
  asm volatile("" ::: "memory");
  printf("%d %d %d %ld %ld %d %ld\n", old, older, small, swapped, ored, failed, expected);
}

static void builtins(int n) {
  unsigned __int128 wide = ((unsigned __int128)0x123456789abcdef << 64 | n) * 1000003;
  printf("%lx %lx %g\n", (long)(wide / (77 * n) >> 32), (long)(wide % 1000000007), (double)wide);
  int exponent, product, overflowed = __builtin_mul_overflow(n << 20, 5000, &product);
  double whole, fraction = __builtin_frexp(48.0 * n, &exponent), rest = __builtin_modf(-2.25 * n, &whole);
  printf("%d %d %g %d %g %g %g\n", overflowed, product, fraction, exponent, rest, whole, __builtin_ldexp(3, n));
  printf("%x %x %lx\n", __builtin_bswap16(0x1200 + n), __builtin_bswap32(n), __builtin_rotateright64(5, n));
  char row[n + 9];
  __builtin_memset_inline(row, 0, 10);
  __builtin_memcpy_inline(row, "inline", 6);
  if (__builtin_expect_with_probability(n, 1, 0.9)) printf("%s %d\n", row, __builtin_constant_p(n));
  printf("%d %g\n", ((void **)__builtin_frame_address(0))[1] == __builtin_return_address(0), __builtin_fminimum_num(n, 0.0 / 0.0));
}

int main(void) {
  initial_values();
  for (int x = -3; x < 8; x++) printf("%d %d ", dense(x), dense(x + 1999));
  printf("%d %d %d\n", dense(1000), computed(one), computed(2 * one));
  struct large large = {{1, 2, 3, 4, 5}};
  printf("%g\n", sum("iiiiwidddddddddlpi", 1, 2, 3, 4, (__int128)5 << 64, 6, .5, .5, .5, .5, .5, .5, .5, .5, 1.5, large,
                     (struct pair){1, 8}, 9));
  printf("%ld\n", twice(one));
  atomics();
  builtins(one);
  return 0;
}
