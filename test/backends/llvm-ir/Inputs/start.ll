; Gives an exit status to a program whose `main` returns nothing.
declare void @main()

define i32 @start() {
  call void @main()
  ret i32 0
}
