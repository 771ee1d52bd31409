piso_layer(core piso_base)
