piso_test(frontends piso_frontends rapidcheck)
