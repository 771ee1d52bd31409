piso_test(reminder)
piso_test_plugin(test_reminder agent-loop-reflection)
