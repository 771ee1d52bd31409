piso_test(base piso_base)
