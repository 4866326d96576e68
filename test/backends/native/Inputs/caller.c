#include <stdio.h>
#include <stdlib.h>

struct memref { float *allocated, *aligned; long offset, size, stride; };
void _mlir_ciface_scale(struct memref *result, struct memref *in, float by);

int main(void) {
  float numbers[] = {1, 2, 3, 4, 6};
  struct memref in = {numbers, numbers, 0, 5, 1}, out;
  _mlir_ciface_scale(&out, &in, 10);
  for (long i = 0; i < out.size; i++) printf("%g ", out.aligned[i]);
  free(out.allocated);
  return 0;
}
