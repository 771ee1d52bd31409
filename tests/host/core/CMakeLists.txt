piso_test(core piso_core)
