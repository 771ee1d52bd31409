piso_test(runtime piso_runtime)
