find_package(rapidcheck REQUIRED)

piso_test(session piso_session rapidcheck)
