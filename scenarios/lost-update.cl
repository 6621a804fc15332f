// Two workgroups add to one counter with a plain read and write, so one addition can be lost.
// A barrier would not help, since it does not order two workgroups. The usual schedule gives the right count; `gpudbg
// explore lost-update.cl` finds one that does not.
// Twin: lost-update-fixed.cl
// gpudbg: --grid 2 --block 64 --arg count=i32[1]
// gpudbg: --expect data-race
kernel void count_groups(global int *count) {
  if (get_local_id(0) == 0) *count += 1;
}
