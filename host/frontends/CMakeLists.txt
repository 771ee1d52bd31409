pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(md4c REQUIRED IMPORTED_TARGET md4c)

piso_layer(frontends piso_runtime PkgConfig::utf8proc PkgConfig::md4c)
