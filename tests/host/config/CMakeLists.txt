piso_test(config piso_config)
