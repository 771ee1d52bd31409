piso_test(sdk piso::sdk)
