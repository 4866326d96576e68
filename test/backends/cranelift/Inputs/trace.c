// Prints the address of each call that led to `trace`.
#include <execinfo.h>
#include <stdio.h>

double outer(int count, double x);

void trace(void *unused) {
  void *returns[16];
  for (int i = 0, count = backtrace(returns, 16); i < count; i++) printf("%p\n", (char *)returns[i] - 1);
}

int main(void) { return outer(1, 2) != 3; }
