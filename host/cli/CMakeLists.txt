find_package(CLI11 REQUIRED)

piso_layer(cli piso_frontends piso_plugins CLI11::CLI11)
piso_program(piso ${PISO_BINDIR} main.cpp piso_cli)
