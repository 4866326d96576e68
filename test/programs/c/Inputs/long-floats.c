// `long double` and `_Float128`: arithmetic, comparisons, conversions, and each way that C passes them.
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))
#define SHOW(x) ({ __auto_type shown = (x); show(&shown, _Generic(shown, long double: 10, default: sizeof shown), shown != shown); })

static void show(const void *bytes, int size, int is_nan) {
  while (size-- && !is_nan) printf("%02x", ((const unsigned char *)bytes)[size]);
  printf(is_nan ? "nan " : " ");
}

#define TEST(name, T, suffix)                                                                                     \
  APART T name##_last(int n, ...) {                                                                               \
    va_list list;                                                                                                 \
    va_start(list, n);                                                                                            \
    T sum = 0;                                                                                                    \
    while (n--) sum = 2 * sum + va_arg(list, int), sum += va_arg(list, T);                                        \
    return sum;                                                                                                   \
  }                                                                                                               \
  APART void name##_two(char before, T a, double between, T b) {                                                  \
    SHOW(a + b), SHOW(a - b), SHOW(a * b), SHOW(a / b), SHOW(a * b + a + before + between), SHOW(a < b ? a : -b); \
    SHOW(__builtin_copysign##suffix(a, b)), SHOW(__builtin_fma##suffix(a, b, b));                                 \
    printf("%d%d%d%d%d%d%d%d\n", a < b, a <= b, a > b, a >= b, a == b, a != b, isunordered(a, b), islessgreater(a, b)); \
  }                                                                                                               \
  APART void name##_one(T a) {                                                                                    \
    SHOW((float)a), SHOW((double)a), SHOW((long double)a), SHOW((__float128)a), SHOW(__builtin_fabs##suffix(a));   \
    SHOW(__builtin_floor##suffix(a)), SHOW(__builtin_round##suffix(a)), SHOW(__builtin_sqrt##suffix(a));          \
    if (a > -1e9 && a < 1e9) SHOW((int)a), SHOW((long)(a * 1e9)), SHOW((__int128)(a * 1e25)), SHOW((T)(_Float16)(float)a); \
    if (a >= 0 && a < 1.8e19) SHOW((unsigned long)a), SHOW((T)(unsigned long)a), SHOW((T)-(long)(a / 4));         \
    printf("%d%d%d%d\n", !!isnan(a), !!isinf(a), !!isnormal(a), !!signbit(a));                                    \
  }                                                                                                               \
  void name(void) {                                                                                               \
    static volatile T all[] = {0, -0.0, 1, -2.5, (T)1 / 3, 1e19, 1e-4940L, 1e4932L, INFINITY, NAN};                \
    for (int i = 0; i < 10; i++) {                                                                                \
      name##_one(all[i]);                                                                                         \
      for (int j = 0; j < 10; j++) name##_two(i, all[i], j, all[j]);                                              \
    }                                                                                                             \
  }
TEST(extended, long double, l)
TEST(quadruple, __float128, f128)

APART long double complex turned(long double complex z) { return z * z * I; }

int main(void) {
  extended(), quadruple();
  SHOW(extended_last(3, 1, 0.1L, 2, 0.2L, 3, 0.3L));
  long double complex z = turned(1.5L + 2 * I);
  // A result that is not used must leave the x87's stack too.
  for (int i = 0; i < 20; i++) scalblnl(i, 2);
  printf("%Lg %Lg %.20Lg\n", creall(z), cimagl(z), expl(creall(z)));
  return 0;
}
