// RUN: terrace run %s | diff - %S/index-and-affine-rounding-division.out
// RUN: terrace run %s -O0 | diff - %S/index-and-affine-rounding-division.out
// RUN: terrace run %s --backend cranelift | diff - %S/index-and-affine-rounding-division.out

// Ceiling and floor division in the index dialect and in affine maps round correctly for negative
// values, the most negative included; mod is never negative.
memref.global "private" @inputs : memref<10xindex> = dense<[-9223372036854775808, -9223372036854775807, -8, -7, -1, 0, 1, 7, 8, 9223372036854775807]>

func.func private @test(%n: index) {
  %c7 = arith.constant 7 : index
  %a = index.ceildivs %n, %c7
  %b = index.floordivs %n, %c7
  %d = affine.apply affine_map<(d0) -> (d0 ceildiv 7)>(%n)
  %e = affine.apply affine_map<(d0) -> (d0 floordiv 7)>(%n)
  %f = affine.apply affine_map<(d0) -> (d0 mod 7)>(%n)
  %v = vector.from_elements %a, %b, %d, %e, %f : vector<5xindex>
  %w = arith.index_cast %v : vector<5xindex> to vector<5xi64>
  vector.print %w : vector<5xi64>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %inputs = memref.get_global @inputs : memref<10xindex>
  scf.for %k = %c0 to %c10 step %c1 {
    %n = memref.load %inputs[%k] : memref<10xindex>
    func.call @test(%n) : (index) -> ()
  }
  return
}
