// Each function is read alone, and starts at the start of a line.
// A descriptor is a list of 64-bit words: allocated, aligned, offset, the sizes, the strides.

// Prints `Memref base@ = 0x10 rank = 1 offset = 0 sizes = [4] strides = [1]`.
llvm.func @terrace.print_shape(%title: !llvm.ptr, %rank: i64, %descriptor: !llvm.ptr) {
  %aligned_at = llvm.getelementptr %descriptor[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %offset_at = llvm.getelementptr %descriptor[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %sizes = llvm.getelementptr %descriptor[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %strides = llvm.getelementptr %sizes[%rank] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %aligned = llvm.load %aligned_at : !llvm.ptr -> i64
  %offset = llvm.load %offset_at : !llvm.ptr -> i64
  %start = llvm.mlir.addressof @".str.%s base@ = %#llx rank = %lld offset = %lld sizes = [" : !llvm.ptr
  llvm.call @printf(%start, %title, %aligned, %rank, %offset) vararg(!llvm.func<i32 (ptr, ...)>)
    : (!llvm.ptr, !llvm.ptr, i64, i64, i64) -> i32
  llvm.call @terrace.print_list(%sizes, %rank) : (!llvm.ptr, i64) -> ()
  %middle = llvm.mlir.addressof @".str. strides = [" : !llvm.ptr
  llvm.call @printString(%middle) : (!llvm.ptr) -> ()
  llvm.call @terrace.print_list(%strides, %rank) : (!llvm.ptr, i64) -> ()
  llvm.return
}

// Prints `4, 8]`.
llvm.func @terrace.print_list(%list: !llvm.ptr, %count: i64) {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %first = llvm.mlir.addressof @".str.%lld" : !llvm.ptr
  %later = llvm.mlir.addressof @".str., %lld" : !llvm.ptr
  llvm.br ^test(%zero, %first : i64, !llvm.ptr)
^test(%i: i64, %format: !llvm.ptr):
  %more = llvm.icmp "slt" %i, %count : i64
  llvm.cond_br %more, ^item, ^done
^item:
  %at = llvm.getelementptr %list[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %number = llvm.load %at : !llvm.ptr -> i64
  llvm.call @printf(%format, %number) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
  %next = llvm.add %i, %one : i64
  llvm.br ^test(%next, %later : i64, !llvm.ptr)
^done:
  %close = llvm.mlir.addressof @".str.]" : !llvm.ptr
  llvm.call @printString(%close) : (!llvm.ptr) -> ()
  llvm.return
}

// The address of the first element, each of which has `size` bytes.
llvm.func @terrace.first_element(%descriptor: !llvm.ptr, %size: i64) -> !llvm.ptr {
  %aligned_at = llvm.getelementptr %descriptor[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %offset_at = llvm.getelementptr %descriptor[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %aligned = llvm.load %aligned_at : !llvm.ptr -> !llvm.ptr
  %offset = llvm.load %offset_at : !llvm.ptr -> i64
  %bytes = llvm.mul %offset, %size : i64
  %first = llvm.getelementptr %aligned[%bytes] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.return %first : !llvm.ptr
}

// Prints ` data = ` and the elements, by calling `print` with the address of each.
llvm.func @terrace.print_data(%rank: i64, %descriptor: !llvm.ptr, %size: i64, %print: !llvm.ptr) {
  %zero = llvm.mlir.constant(0) : i64
  %is_scalar = llvm.icmp "eq" %rank, %zero : i64
  %scalar_start = llvm.mlir.addressof @".str. data = \n[" : !llvm.ptr
  %array_start = llvm.mlir.addressof @".str. data = \n" : !llvm.ptr
  %start = llvm.select %is_scalar, %scalar_start, %array_start : i1, !llvm.ptr
  llvm.call @printString(%start) : (!llvm.ptr) -> ()
  %first = llvm.call @terrace.first_element(%descriptor, %size) : (!llvm.ptr, i64) -> !llvm.ptr
  %sizes = llvm.getelementptr %descriptor[3] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.call @terrace.print_part(%first, %zero, %rank, %sizes, %size, %print)
    : (!llvm.ptr, i64, i64, !llvm.ptr, i64, !llvm.ptr) -> ()
  %scalar_end = llvm.mlir.addressof @".str.]\n" : !llvm.ptr
  %array_end = llvm.mlir.addressof @".str.\n" : !llvm.ptr
  %end = llvm.select %is_scalar, %scalar_end, %array_end : i1, !llvm.ptr
  llvm.call @printString(%end) : (!llvm.ptr) -> ()
  llvm.return
}

// Prints the part that starts at `first` and spans the dimensions from `dim` on.
llvm.func @terrace.print_part(%first: !llvm.ptr, %dim: i64, %rank: i64, %sizes: !llvm.ptr, %size: i64,
                              %print: !llvm.ptr) {
  %is_element = llvm.icmp "eq" %dim, %rank : i64
  llvm.cond_br %is_element, ^element, ^list
^element:
  llvm.call %print(%first) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.return
^list:
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %count_at = llvm.getelementptr %sizes[%dim] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %stride_at = llvm.getelementptr %count_at[%rank] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %count = llvm.load %count_at : !llvm.ptr -> i64
  %stride = llvm.load %stride_at : !llvm.ptr -> i64
  %step = llvm.mul %stride, %size : i64
  %inner = llvm.add %dim, %one : i64
  %indent = llvm.trunc %inner : i64 to i32
  %is_row = llvm.icmp "eq" %inner, %rank : i64
  %in_row = llvm.mlir.addressof @".str., %*s" : !llvm.ptr
  %between_rows = llvm.mlir.addressof @".str., \n%*s" : !llvm.ptr
  %separator = llvm.select %is_row, %in_row, %between_rows : i1, !llvm.ptr
  %nothing = llvm.mlir.addressof @".str." : !llvm.ptr
  %open = llvm.mlir.addressof @".str.[" : !llvm.ptr
  llvm.call @printString(%open) : (!llvm.ptr) -> ()
  llvm.br ^test(%zero, %first, %nothing : i64, !llvm.ptr, !llvm.ptr)
^test(%i: i64, %part: !llvm.ptr, %before: !llvm.ptr):
  %more = llvm.icmp "slt" %i, %count : i64
  llvm.cond_br %more, ^item, ^done
^item:
  llvm.call @printf(%before, %indent, %nothing) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, !llvm.ptr) -> i32
  llvm.call @terrace.print_part(%part, %inner, %rank, %sizes, %size, %print)
    : (!llvm.ptr, i64, i64, !llvm.ptr, i64, !llvm.ptr) -> ()
  %next = llvm.add %i, %one : i64
  %next_part = llvm.getelementptr %part[%step] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.br ^test(%next, %next_part, %separator : i64, !llvm.ptr, !llvm.ptr)
^done:
  %close = llvm.mlir.addressof @".str.]" : !llvm.ptr
  llvm.call @printString(%close) : (!llvm.ptr) -> ()
  llvm.return
}

// Copies between two unranked memrefs of one shape, whose elements have `size` bytes.
llvm.func @memrefCopy(%size: i64, %source: !llvm.ptr, %target: !llvm.ptr) {
  %rank = llvm.load %source : !llvm.ptr -> i64
  %source_field = llvm.getelementptr %source[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %target_field = llvm.getelementptr %target[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %source_descriptor = llvm.load %source_field : !llvm.ptr -> !llvm.ptr
  %target_descriptor = llvm.load %target_field : !llvm.ptr -> !llvm.ptr
  %from = llvm.call @terrace.first_element(%source_descriptor, %size) : (!llvm.ptr, i64) -> !llvm.ptr
  %to = llvm.call @terrace.first_element(%target_descriptor, %size) : (!llvm.ptr, i64) -> !llvm.ptr
  %sizes = llvm.getelementptr %source_descriptor[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %target_sizes = llvm.getelementptr %target_descriptor[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %from_strides = llvm.getelementptr %sizes[%rank] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %to_strides = llvm.getelementptr %target_sizes[%rank] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  // The inner dimensions that are contiguous in both make one run of elements.
  llvm.br ^test(%rank, %one : i64, i64)
^test(%outer: i64, %run: i64):
  %more = llvm.icmp "sgt" %outer, %zero : i64
  llvm.cond_br %more, ^merge, ^copy
^merge:
  %dim = llvm.sub %outer, %one : i64
  %count_at = llvm.getelementptr %sizes[%dim] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %from_stride_at = llvm.getelementptr %from_strides[%dim] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %to_stride_at = llvm.getelementptr %to_strides[%dim] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %count = llvm.load %count_at : !llvm.ptr -> i64
  %from_stride = llvm.load %from_stride_at : !llvm.ptr -> i64
  %to_stride = llvm.load %to_stride_at : !llvm.ptr -> i64
  %from_follows = llvm.icmp "eq" %from_stride, %run : i64
  %to_follows = llvm.icmp "eq" %to_stride, %run : i64
  %follows = llvm.and %from_follows, %to_follows : i1
  %longer = llvm.mul %run, %count : i64
  llvm.cond_br %follows, ^test(%dim, %longer : i64, i64), ^copy
^copy:
  %bytes = llvm.mul %run, %size : i64
  llvm.call @terrace.copy_runs(%from, %to, %outer, %sizes, %from_strides, %to_strides, %size, %bytes)
    : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
  llvm.return
}

// Copies a run of `bytes` for each position in `dims` dimensions.
llvm.func @terrace.copy_runs(%from: !llvm.ptr, %to: !llvm.ptr, %dims: i64, %sizes: !llvm.ptr,
                             %from_strides: !llvm.ptr, %to_strides: !llvm.ptr, %size: i64, %bytes: i64) {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %is_run = llvm.icmp "eq" %dims, %zero : i64
  llvm.cond_br %is_run, ^run, ^list
^run:
  "llvm.intr.memmove"(%to, %from, %bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return
^list:
  %count = llvm.load %sizes : !llvm.ptr -> i64
  %from_stride = llvm.load %from_strides : !llvm.ptr -> i64
  %to_stride = llvm.load %to_strides : !llvm.ptr -> i64
  %from_step = llvm.mul %from_stride, %size : i64
  %to_step = llvm.mul %to_stride, %size : i64
  %inner = llvm.sub %dims, %one : i64
  %inner_sizes = llvm.getelementptr %sizes[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %inner_from = llvm.getelementptr %from_strides[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %inner_to = llvm.getelementptr %to_strides[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.br ^test(%count, %from, %to : i64, !llvm.ptr, !llvm.ptr)
^test(%left: i64, %from_part: !llvm.ptr, %to_part: !llvm.ptr):
  %more = llvm.icmp "sgt" %left, %zero : i64
  llvm.cond_br %more, ^part, ^done
^part:
  llvm.call @terrace.copy_runs(%from_part, %to_part, %inner, %inner_sizes, %inner_from, %inner_to, %size, %bytes)
    : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
  %fewer = llvm.sub %left, %one : i64
  %from_next = llvm.getelementptr %from_part[%from_step] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %to_next = llvm.getelementptr %to_part[%to_step] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.br ^test(%fewer, %from_next, %to_next : i64, !llvm.ptr, !llvm.ptr)
^done:
  llvm.return
}

// The nanoseconds on a clock: 0 counts from 1970, and 1 is never set.
llvm.func @terrace.clock(%clock: i32) -> i64 {
  %two = llvm.mlir.constant(2) : i64
  %time = llvm.alloca %two x i64 : (i64) -> !llvm.ptr
  llvm.call @clock_gettime(%clock, %time) : (i32, !llvm.ptr) -> i32
  %fraction_at = llvm.getelementptr %time[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %seconds = llvm.load %time : !llvm.ptr -> i64
  %fraction = llvm.load %fraction_at : !llvm.ptr -> i64
  %billion = llvm.mlir.constant(1000000000) : i64
  %whole = llvm.mul %seconds, %billion : i64
  %now = llvm.add %whole, %fraction : i64
  llvm.return %now : i64
}

// The nanoseconds since 1970.
llvm.func @_mlir_ciface_nanoTime() -> i64 {
  %real_time = llvm.mlir.constant(0 : i32) : i32
  %now = llvm.call @terrace.clock(%real_time) : (i32) -> i64
  llvm.return %now : i64
}

// The seconds since 1970.
llvm.func @rtclock() -> f64 {
  %now = llvm.call @_mlir_ciface_nanoTime() : () -> i64
  %nanoseconds = llvm.sitofp %now : i64 to f64
  %billion = llvm.mlir.constant(1.0e9) : f64
  %seconds = llvm.fdiv %nanoseconds, %billion : f64
  llvm.return %seconds : f64
}

// Prints to standard error.
llvm.func @printFlops(%flops: f64) {
  %billion = llvm.mlir.constant(1.0e9) : f64
  %scaled = llvm.fdiv %flops, %billion : f64
  %stderr = llvm.mlir.constant(2 : i32) : i32
  %format = llvm.mlir.addressof @".str.%f GFLOPS\n" : !llvm.ptr
  llvm.call @dprintf(%stderr, %format, %scaled) vararg(!llvm.func<i32 (i32, ptr, ...)>) : (i32, !llvm.ptr, f64) -> i32
  llvm.return
}

// Ends the program after a failed check. The message goes to standard error, after what was printed so far.
llvm.func @terrace.fail(%format: !llvm.ptr, %first: i64, %second: i64, %third: i64, %fourth: i64) {
  %all_streams = llvm.mlir.zero : !llvm.ptr
  llvm.call @fflush(%all_streams) : (!llvm.ptr) -> i32
  %stderr = llvm.mlir.constant(2 : i32) : i32
  llvm.call @dprintf(%stderr, %format, %first, %second, %third, %fourth) vararg(!llvm.func<i32 (i32, ptr, ...)>)
    : (i32, !llvm.ptr, i64, i64, i64, i64) -> i32
  %status = llvm.mlir.constant(1 : i32) : i32
  llvm.call @_exit(%status) : (i32) -> ()
  llvm.unreachable
}
