// All that a bare machine supplies. Only the way to stop is Linux's, for qemu-user.
struct memref { float *allocated, *aligned; long offset, size, stride; };
void _mlir_ciface_weigh(struct memref *in);

int offset = -1;

void report(int total) {
  register long status __asm__("a0") = total != 299, call __asm__("a7") = 93;
  __asm__ volatile("ecall" : : "r"(status), "r"(call));
}

void _start(void) {
  static float numbers[] = {10, 20, 30, 40};
  _mlir_ciface_weigh(&(struct memref){numbers, numbers, 0, 4, 1});
  __builtin_trap();
}
