piso_test(loop_guard)
piso_test_plugin(test_loop_guard loop-guard)
