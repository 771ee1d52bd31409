piso_layer(runtime piso_agent piso_providers piso_tools)
