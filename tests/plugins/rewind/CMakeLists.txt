piso_test(rewind rewind_store rapidcheck)
