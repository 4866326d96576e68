typedef _Float16 half;

half ends(half a, half b, half c, half d, half e, half f, half g, half h, half i, half *first) {
  *first = a;
  return i;
}
