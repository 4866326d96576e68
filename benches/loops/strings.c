// Length, case folding, counting words and a naive search, on text that ends in a zero.
#include "common.h"

KERNEL int length(const char *s) {
  int n = 0;
  while (s[n]) n++;
  return n;
}
KERNEL void upper(char *to, const char *s, int n) {
  for (int i = 0; i < n; i++) to[i] = s[i] >= 'a' && s[i] <= 'z' ? s[i] - 32 : s[i];
}
KERNEL int words(const char *s, int n) {
  int count = 0, inside = 0;
  for (int i = 0; i < n; i++) {
    int letter = s[i] != ' ' && s[i] != '\n' && s[i] != '\t';
    count += letter && !inside;
    inside = letter;
  }
  return count;
}
KERNEL int matches(const char *s, const char *word) {
  int count = 0;
  for (; *s; s++) {
    const char *a = s, *b = word;
    while (*b && *a == *b) a++, b++;
    count += !*b;
  }
  return count;
}
int main(void) {
  char *text = malloc(4001), *loud = malloc(4001);
  u64 sum = 0;
  for (int i = 0; i < 4000; i++) text[i] = next() % 6 ? 'a' + next() % 26 : ' ';
  text[4000] = 0;
  for (int round = 0; round < 60000; round++) {
    text[round % 4000] = 'a' + next() % 26;
    int n = length(text);
    upper(loud, text, n);
    sum += words(loud, n) + loud[round % n] + matches(text + 3600, "th");
  }
  return report(sum);
}
