find_package(rapidcheck REQUIRED)

piso_test(runtime piso_runtime rapidcheck)
