piso_bundled_plugin()
