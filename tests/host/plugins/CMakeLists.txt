piso_test(plugins piso_plugins)
