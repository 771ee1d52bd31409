piso_test(sleeptime sleeptime rapidcheck)
piso_test_plugin(test_sleeptime sleeptime-reflection)
