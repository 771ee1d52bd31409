piso_test(sdk piso::sdk ${CMAKE_DL_LIBS})
