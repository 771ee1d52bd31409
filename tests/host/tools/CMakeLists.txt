piso_test(tools piso_tools rapidcheck)
