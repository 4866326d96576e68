// The thread pool.
//
// @terrace.pool is zeroed memory, in 64-bit words. What different threads write lies 128 bytes apart.
//     0  epoch: odd while threads may join the current loop, and -1 when they are to end
//     1  the threads that have joined and not left
//     2  the function, 3 its record, 4 the tasks to claim at once, 5 the number of shares
//     6  the threads that may be asleep, 7 the core of the thread that woke them
//    16  whether a loop is running, 17 the threads started
//    32  the semaphore that they sleep on
//    64 + 16 t  the next task of share t, its end, and the handle of thread t
//
// Thread t starts on share t, so that successive loops find their data in its cache, and then helps with the others.
// The caller is thread 0. It waits only for threads that have joined, so one that is asleep or absent delays nothing.

// Runs the tasks from `begin` to `end`. A loop inside another, or beside another, runs on its caller's thread.
llvm.func @terrace.run_tasks(%function: !llvm.ptr, %record: !llvm.ptr, %begin: i64, %end: i64, %grain: i64,
                             %threads: i64) {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %pool = llvm.mlir.addressof @terrace.pool : !llvm.ptr
  %busy_at = llvm.getelementptr %pool[16] : (!llvm.ptr) -> !llvm.ptr, i64
  %count = llvm.sub %end, %begin : i64
  %worth = llvm.sdiv %count, %grain : i64
  %shares = llvm.intr.smin(%worth, %threads) : (i64, i64) -> i64
  %is_large = llvm.icmp "sgt" %shares, %one : i64
  llvm.cond_br %is_large, ^look, ^alone
^look:
  %busy = llvm.load volatile %busy_at atomic monotonic {alignment = 8} : !llvm.ptr -> i64
  %seems_free = llvm.icmp "eq" %busy, %zero : i64
  llvm.cond_br %seems_free, ^take, ^alone
^take:
  %was_busy = llvm.atomicrmw xchg %busy_at, %one seq_cst : !llvm.ptr, i64
  %is_free = llvm.icmp "eq" %was_busy, %zero : i64
  llvm.cond_br %is_free, ^divide, ^alone
^alone:
  llvm.call %function(%begin, %end, %record) : !llvm.ptr, (i64, i64, !llvm.ptr) -> ()
  llvm.return
^divide:
  llvm.call @terrace.start_threads(%shares) : (i64) -> ()
  %least = llvm.udiv %count, %shares : i64
  %longer = llvm.urem %count, %shares : i64
  llvm.br ^share(%zero, %begin : i64, i64)
^share(%t: i64, %first: i64):
  %is_longer = llvm.icmp "ult" %t, %longer : i64
  %extra = llvm.zext %is_longer : i1 to i64
  %length = llvm.add %least, %extra : i64
  %last = llvm.add %first, %length : i64
  %line = llvm.getelementptr %pool[%t] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<16 x i64>
  %next_at = llvm.getelementptr %line[64] : (!llvm.ptr) -> !llvm.ptr, i64
  %end_at = llvm.getelementptr %line[65] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %first, %next_at : i64, !llvm.ptr
  llvm.store %last, %end_at : i64, !llvm.ptr
  %following = llvm.add %t, %one : i64
  %more = llvm.icmp "ult" %following, %shares : i64
  llvm.cond_br %more, ^share(%following, %last : i64, i64), ^open
^open:
  %two = llvm.mlir.constant(2) : i64
  %four = llvm.mlir.constant(4) : i64
  %sixteenth = llvm.lshr %least, %four : i64
  %quarter = llvm.lshr %grain, %two : i64
  %larger = llvm.intr.smax(%sixteenth, %quarter) : (i64, i64) -> i64
  %claim = llvm.intr.smax(%larger, %one) : (i64, i64) -> i64
  %joined_at = llvm.getelementptr %pool[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %function_at = llvm.getelementptr %pool[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %record_at = llvm.getelementptr %pool[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %claim_at = llvm.getelementptr %pool[4] : (!llvm.ptr) -> !llvm.ptr, i64
  %shares_at = llvm.getelementptr %pool[5] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %function, %function_at : !llvm.ptr, !llvm.ptr
  llvm.store %record, %record_at : !llvm.ptr, !llvm.ptr
  llvm.store %claim, %claim_at : i64, !llvm.ptr
  llvm.store %shares, %shares_at : i64, !llvm.ptr
  %closed = llvm.atomicrmw add %pool, %one seq_cst : !llvm.ptr, i64
  llvm.call @terrace.wake_threads() : () -> ()
  llvm.call @terrace.work(%zero, %function, %record, %claim, %shares) : (i64, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
  %opened = llvm.atomicrmw add %pool, %one seq_cst : !llvm.ptr, i64
  llvm.br ^wait(%zero : i64)
^wait(%looks: i64):
  %joined = llvm.load volatile %joined_at atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %is_done = llvm.icmp "eq" %joined, %zero : i64
  llvm.cond_br %is_done, ^done, ^again
^again:
  %more_looks = llvm.add %looks, %one : i64
  llvm.call @terrace.relax(%more_looks) : (i64) -> ()
  llvm.br ^wait(%more_looks : i64)
^done:
  llvm.store %zero, %busy_at atomic release {alignment = 8} : i64, !llvm.ptr
  llvm.return
}

// Claims and runs tasks until there are none, starting with share `own`.
llvm.func @terrace.work(%own: i64, %function: !llvm.ptr, %record: !llvm.ptr, %claim: i64, %shares: i64) {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %pool = llvm.mlir.addressof @terrace.pool : !llvm.ptr
  llvm.br ^share(%own : i64)
^share(%t: i64):
  %line = llvm.getelementptr %pool[%t] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<16 x i64>
  %next_at = llvm.getelementptr %line[64] : (!llvm.ptr) -> !llvm.ptr, i64
  %end_at = llvm.getelementptr %line[65] : (!llvm.ptr) -> !llvm.ptr, i64
  %end = llvm.load %end_at : !llvm.ptr -> i64
  llvm.br ^claim
^claim:
  %first = llvm.atomicrmw add %next_at, %claim monotonic : !llvm.ptr, i64
  %has_tasks = llvm.icmp "slt" %first, %end : i64
  llvm.cond_br %has_tasks, ^run, ^move_on
^run:
  %wanted = llvm.add %first, %claim : i64
  %last = llvm.intr.smin(%wanted, %end) : (i64, i64) -> i64
  llvm.call %function(%first, %last, %record) : !llvm.ptr, (i64, i64, !llvm.ptr) -> ()
  llvm.br ^claim
^move_on:
  %following = llvm.add %t, %one : i64
  %wraps = llvm.icmp "eq" %following, %shares : i64
  %other = llvm.select %wraps, %zero, %following : i1, i64
  %is_done = llvm.icmp "eq" %other, %own : i64
  llvm.cond_br %is_done, ^done, ^share(%other : i64)
^done:
  llvm.return
}

// The life of a thread: it watches the epoch, for about a millisecond after each loop, and then sleeps.
llvm.func @terrace.serve(%number: !llvm.ptr) -> !llvm.ptr {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %patience = llvm.mlir.constant(300000) : i64
  %own = llvm.ptrtoint %number : !llvm.ptr to i64
  %pool = llvm.mlir.addressof @terrace.pool : !llvm.ptr
  %joined_at = llvm.getelementptr %pool[1] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.br ^watch(%zero, %zero : i64, i64)
^watch(%seen: i64, %looks: i64):
  %epoch = llvm.load volatile %pool atomic acquire {alignment = 8} : !llvm.ptr -> i64
  %is_same = llvm.icmp "eq" %epoch, %seen : i64
  llvm.cond_br %is_same, ^idle, ^changed
^idle:
  %more_looks = llvm.add %looks, %one : i64
  llvm.call @terrace.relax(%more_looks) : (i64) -> ()
  %is_patient = llvm.icmp "slt" %more_looks, %patience : i64
  llvm.cond_br %is_patient, ^watch(%seen, %more_looks : i64, i64), ^tire
^tire:
  // Either this sees the next epoch, or its opener sees this thread.
  %sleepers_at = llvm.getelementptr %pool[6] : (!llvm.ptr) -> !llvm.ptr, i64
  %sleepers = llvm.atomicrmw add %sleepers_at, %one seq_cst : !llvm.ptr, i64
  %latest = llvm.load volatile %pool atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %is_quiet = llvm.icmp "eq" %latest, %seen : i64
  llvm.cond_br %is_quiet, ^sleep, ^watch(%seen, %zero : i64, i64)
^sleep:
  %semaphore = llvm.getelementptr %pool[32] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.call @sem_wait(%semaphore) : (!llvm.ptr) -> i32
  %waker_at = llvm.getelementptr %pool[7] : (!llvm.ptr) -> !llvm.ptr, i64
  %waker = llvm.load %waker_at atomic monotonic {alignment = 4} : !llvm.ptr -> i32
  %core = llvm.call @sched_getcpu() : () -> i32
  %is_in_the_way = llvm.icmp "eq" %core, %waker : i32
  llvm.cond_br %is_in_the_way, ^step_aside, ^watch(%seen, %zero : i64, i64)
^step_aside:
  %self = llvm.call @pthread_self() : () -> i64
  llvm.call @terrace.move_off_core(%self) : (i64) -> ()
  llvm.br ^watch(%seen, %zero : i64, i64)
^changed:
  %ends = llvm.icmp "slt" %epoch, %zero : i64
  llvm.cond_br %ends, ^end, ^goes_on
^goes_on:
  %is_open = llvm.trunc %epoch : i64 to i1
  llvm.cond_br %is_open, ^join, ^watch(%epoch, %zero : i64, i64)
^join:
  // Either this sees the loop closed, or its closer sees this thread.
  %before = llvm.atomicrmw add %joined_at, %one seq_cst : !llvm.ptr, i64
  %current = llvm.load volatile %pool atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %is_in_time = llvm.icmp "eq" %current, %epoch : i64
  llvm.cond_br %is_in_time, ^read, ^leave
^read:
  %function_at = llvm.getelementptr %pool[2] : (!llvm.ptr) -> !llvm.ptr, i64
  %record_at = llvm.getelementptr %pool[3] : (!llvm.ptr) -> !llvm.ptr, i64
  %claim_at = llvm.getelementptr %pool[4] : (!llvm.ptr) -> !llvm.ptr, i64
  %shares_at = llvm.getelementptr %pool[5] : (!llvm.ptr) -> !llvm.ptr, i64
  %function = llvm.load %function_at : !llvm.ptr -> !llvm.ptr
  %record = llvm.load %record_at : !llvm.ptr -> !llvm.ptr
  %claim = llvm.load %claim_at : !llvm.ptr -> i64
  %shares = llvm.load %shares_at : !llvm.ptr -> i64
  %is_needed = llvm.icmp "ult" %own, %shares : i64
  llvm.cond_br %is_needed, ^work, ^leave
^work:
  llvm.call @terrace.work(%own, %function, %record, %claim, %shares) : (i64, !llvm.ptr, !llvm.ptr, i64, i64) -> ()
  llvm.br ^leave
^leave:
  %after = llvm.atomicrmw sub %joined_at, %one seq_cst : !llvm.ptr, i64
  llvm.br ^watch(%epoch, %zero : i64, i64)
^end:
  llvm.return %number : !llvm.ptr
}

// Offers the core to other threads now and then, which matters when there are more of them than cores.
llvm.func @terrace.relax(%looks: i64) {
  %zero = llvm.mlir.constant(0) : i64
  %period = llvm.mlir.constant(1023) : i64
  %phase = llvm.and %looks, %period : i64
  %is_time = llvm.icmp "eq" %phase, %zero : i64
  llvm.cond_br %is_time, ^yield, ^done
^yield:
  llvm.call @sched_yield() : () -> i32
  llvm.br ^done
^done:
  llvm.return
}

llvm.func @terrace.wake_threads() {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %pool = llvm.mlir.addressof @terrace.pool : !llvm.ptr
  %sleepers_at = llvm.getelementptr %pool[6] : (!llvm.ptr) -> !llvm.ptr, i64
  %semaphore = llvm.getelementptr %pool[32] : (!llvm.ptr) -> !llvm.ptr, i64
  %seen = llvm.load volatile %sleepers_at atomic seq_cst {alignment = 8} : !llvm.ptr -> i64
  %none = llvm.icmp "eq" %seen, %zero : i64
  llvm.cond_br %none, ^done, ^take
^take:
  %waker_at = llvm.getelementptr %pool[7] : (!llvm.ptr) -> !llvm.ptr, i64
  %core = llvm.call @sched_getcpu() : () -> i32
  llvm.store %core, %waker_at atomic monotonic {alignment = 4} : i32, !llvm.ptr
  %sleepers = llvm.atomicrmw xchg %sleepers_at, %zero seq_cst : !llvm.ptr, i64
  llvm.br ^post(%sleepers : i64)
^post(%left: i64):
  llvm.call @sem_post(%semaphore) : (!llvm.ptr) -> i32
  %fewer = llvm.sub %left, %one : i64
  %more = llvm.icmp "sgt" %fewer, %zero : i64
  llvm.cond_br %more, ^post(%fewer : i64), ^done
^done:
  llvm.return
}

// Moves a thread off the caller's core, and then leaves it free to run anywhere again. Linux often puts a thread that
// starts or wakes beside the one that caused it, and takes milliseconds to notice the idle core.
llvm.func @terrace.move_off_core(%thread: i64) {
  %bytes = llvm.mlir.constant(128) : i64
  %one = llvm.mlir.constant(1) : i64
  %six = llvm.mlir.constant(6) : i64
  %in_word = llvm.mlir.constant(63) : i64
  %most_cores = llvm.mlir.constant(1024 : i32) : i32
  %nought = llvm.mlir.constant(0 : i32) : i32
  %cores = llvm.alloca %one x !llvm.array<16 x i64> : (i64) -> !llvm.ptr
  %status = llvm.call @pthread_getaffinity_np(%thread, %bytes, %cores) : (i64, i64, !llvm.ptr) -> i32
  %core = llvm.call @sched_getcpu() : () -> i32
  %has_cores = llvm.icmp "eq" %status, %nought : i32
  %has_core = llvm.icmp "ult" %core, %most_cores : i32
  %can_move = llvm.and %has_cores, %has_core : i1
  llvm.cond_br %can_move, ^move, ^done
^move:
  %number = llvm.zext %core : i32 to i64
  %position = llvm.lshr %number, %six : i64
  %distance = llvm.and %number, %in_word : i64
  %bit = llvm.shl %one, %distance : i64
  %word_at = llvm.getelementptr %cores[%position] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  %word = llvm.load %word_at : !llvm.ptr -> i64
  %with = llvm.or %word, %bit : i64
  %without = llvm.xor %with, %bit : i64
  llvm.store %without, %word_at : i64, !llvm.ptr
  llvm.call @pthread_setaffinity_np(%thread, %bytes, %cores) : (i64, i64, !llvm.ptr) -> i32
  llvm.store %word, %word_at : i64, !llvm.ptr
  llvm.call @pthread_setaffinity_np(%thread, %bytes, %cores) : (i64, i64, !llvm.ptr) -> i32
  llvm.br ^done
^done:
  llvm.return
}

// Starts threads until there is one for each share, or the system refuses.
llvm.func @terrace.start_threads(%shares: i64) {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %nought = llvm.mlir.constant(0 : i32) : i32
  %pool = llvm.mlir.addressof @terrace.pool : !llvm.ptr
  %started_at = llvm.getelementptr %pool[17] : (!llvm.ptr) -> !llvm.ptr, i64
  %running = llvm.load %started_at : !llvm.ptr -> i64
  %is_first = llvm.icmp "eq" %running, %zero : i64
  llvm.cond_br %is_first, ^prepare, ^test(%running : i64)
^prepare:
  %semaphore = llvm.getelementptr %pool[32] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.call @sem_init(%semaphore, %nought, %nought) : (!llvm.ptr, i32, i32) -> i32
  llvm.br ^test(%zero : i64)
^test(%started: i64):
  llvm.store %started, %started_at : i64, !llvm.ptr
  %t = llvm.add %started, %one : i64
  %is_wanted = llvm.icmp "ult" %t, %shares : i64
  llvm.cond_br %is_wanted, ^start, ^done
^start:
  %line = llvm.getelementptr %pool[%t] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<16 x i64>
  %handle_at = llvm.getelementptr %line[66] : (!llvm.ptr) -> !llvm.ptr, i64
  %defaults = llvm.mlir.zero : !llvm.ptr
  %serve = llvm.mlir.addressof @terrace.serve : !llvm.ptr
  %number = llvm.inttoptr %t : i64 to !llvm.ptr
  %status = llvm.call @pthread_create(%handle_at, %defaults, %serve, %number)
    : (!llvm.ptr, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> i32
  %has_started = llvm.icmp "eq" %status, %nought : i32
  llvm.cond_br %has_started, ^place, ^done
^place:
  %handle = llvm.load %handle_at : !llvm.ptr -> i64
  llvm.call @terrace.move_off_core(%handle) : (i64) -> ()
  llvm.br ^test(%t : i64)
^done:
  llvm.return
}

llvm.func weak @terrace_stop_threads() {
  %zero = llvm.mlir.constant(0) : i64
  %one = llvm.mlir.constant(1) : i64
  %ending = llvm.mlir.constant(-1) : i64
  %pool = llvm.mlir.addressof @terrace.pool : !llvm.ptr
  %started_at = llvm.getelementptr %pool[17] : (!llvm.ptr) -> !llvm.ptr, i64
  %epoch = llvm.atomicrmw xchg %pool, %ending seq_cst : !llvm.ptr, i64
  llvm.call @terrace.wake_threads() : () -> ()
  %started = llvm.load %started_at : !llvm.ptr -> i64
  llvm.br ^test(%started : i64)
^test(%t: i64):
  %more = llvm.icmp "ne" %t, %zero : i64
  llvm.cond_br %more, ^join, ^done
^join:
  %line = llvm.getelementptr %pool[%t] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<16 x i64>
  %handle_at = llvm.getelementptr %line[66] : (!llvm.ptr) -> !llvm.ptr, i64
  %handle = llvm.load %handle_at : !llvm.ptr -> i64
  %nowhere = llvm.mlir.zero : !llvm.ptr
  llvm.call @pthread_join(%handle, %nowhere) : (i64, !llvm.ptr) -> i32
  %fewer = llvm.sub %t, %one : i64
  llvm.br ^test(%fewer : i64)
^done:
  %sleepers_at = llvm.getelementptr %pool[6] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %zero, %pool : i64, !llvm.ptr
  llvm.store %zero, %sleepers_at : i64, !llvm.ptr
  llvm.store %zero, %started_at : i64, !llvm.ptr
  llvm.return
}
