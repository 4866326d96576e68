// Counts of ones and byte swaps take whole registers.
// RUN: terrace run %s -O0 | FileCheck %s
// RUN: terrace build %s -O0 --target-cpu x86-64-v4 --emit=asm | FileCheck %s --check-prefix=WIDE
// WIDE: vpsadbw zmm
// WIDE-NOT: popcnt

func.func @lanes_of_8(%x: vector<5xi8>) {
  // CHECK: ( 8, 0, 2, 1, 3 )
  %ones = llvm.intr.ctpop(%x) : (vector<5xi8>) -> vector<5xi8>
  vector.print %ones : vector<5xi8>
  return
}

func.func @lanes_of_16(%x: vector<9xi16>) {
  // CHECK: ( 16, 0, 5, 7, 2, 3, 8, 4, 3 )
  %ones = llvm.intr.ctpop(%x) : (vector<9xi16>) -> vector<9xi16>
  vector.print %ones : vector<9xi16>
  // CHECK: ( -1, 0, -3840, -25076, 6144, 3584, 25655, -19968, 16900 )
  %swapped = llvm.intr.bswap(%x) : (vector<9xi16>) -> vector<9xi16>
  vector.print %swapped : vector<9xi16>
  return
}

func.func @lanes_of_32(%x: vector<3xi32>) {
  // CHECK: ( 32, 0, 15 )
  %ones = llvm.intr.ctpop(%x) : (vector<3xi32>) -> vector<3xi32>
  vector.print %ones : vector<3xi32>
  // CHECK: ( -1, 0, 1281193225 )
  %swapped = llvm.intr.bswap(%x) : (vector<3xi32>) -> vector<3xi32>
  vector.print %swapped : vector<3xi32>
  return
}

func.func @lanes_of_64(%x: vector<5xi64>) {
  // CHECK: ( 64, 0, 29, 31, 18 )
  %ones = llvm.intr.ctpop(%x) : (vector<5xi64>) -> vector<5xi64>
  vector.print %ones : vector<5xi64>
  // CHECK: ( -1, 0, -7135564436596305900, -2024730848308281085, -1122445462767403008 )
  %swapped = llvm.intr.bswap(%x) : (vector<5xi64>) -> vector<5xi64>
  vector.print %swapped : vector<5xi64>
  return
}

func.func @main() {
  %x8 = arith.constant dense<[-1, 0, 17, 32, 7]> : vector<5xi8>
  call @lanes_of_8(%x8) : (vector<5xi8>) -> ()
  %x16 = arith.constant dense<[-1, 0, 241, 3230, 24, 14, 14180, 178, 1090]> : vector<9xi16>
  call @lanes_of_16(%x16) : (vector<9xi16>) -> ()
  %x32 = arith.constant dense<[-1, 0, 158686540]> : vector<3xi32>
  call @lanes_of_32(%x32) : (vector<3xi32>) -> ()
  %x64 = arith.constant dense<[-1, 0, 1463885816754469276, 234696649739790051, 484463439088]> : vector<5xi64>
  call @lanes_of_64(%x64) : (vector<5xi64>) -> ()
  return
}
