// A table that the linker gathers, a function and a variable in sections of their own, and a listed constructor.
int printf(const char *, ...);

struct entry { const char *name; int (*run)(int); };
extern const struct entry __start_entries[], __stop_entries[];
extern int __start_counts[];

static int twice(int x) { return 2 * x; }
__attribute__((section("apart"), noinline)) int choose(int x) {
  switch (x) {
  case 1: return printf("one ");
  case 2: return twice(printf("two "));
  case 3: return 7;
  case 4: return printf("%g ", x / 3.0);
  default: return x;
  }
}

__attribute__((section("entries"), used)) static const struct entry first = {"twice", twice};
int between = 5;
__attribute__((section("entries"), used)) static const struct entry second = {"choose", choose};
__attribute__((section("counts"))) int count;
__attribute__((section(".bss.large"))) char large[1 << 20];

static void start(void) { count = 2; }
__attribute__((section(".init_array"), used)) static void (*hook)(void) = start;

int main(void) {
  for (const struct entry *it = __start_entries; it != __stop_entries; it++)
    printf("%s %d\n", it->name, it->run(*(volatile int *)__start_counts + large[between]));
  return 0;
}
