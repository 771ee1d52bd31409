piso_layer(agent piso_config piso_session)
