piso_test(advisor)
piso_test_plugin(test_advisor advisor)
