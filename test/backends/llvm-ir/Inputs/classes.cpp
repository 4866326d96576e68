// Recursive types, a static member, a namespace, a template, an exception and a loop, for their debug information.
extern "C" int printf(const char *, ...);

namespace shapes {
struct Shape {
  virtual int sides(int most) const = 0;
  Shape *next = nullptr;
  static int made;
};
int Shape::made;
template <int N> struct Polygon : Shape {
  Polygon() { made++; }
  int sides(int most) const override { return N > most ? throw N : N; }
};
}
using namespace shapes;

int main(int count, char **) {
  Polygon<3> triangle;
  Polygon<5> pentagon;
  triangle.next = &pentagon;
  int sums[count + 1];
  sums[0] = 0;
  try {
    for (Shape *shape = &triangle; shape; shape = shape->next) sums[0] += shape->sides(3 + count);
  } catch (int sides) {
    printf("%d %d %d\n", sums[0], sides, Shape::made);
  }
}
