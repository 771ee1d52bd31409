piso_test(providers piso_providers rapidcheck)
