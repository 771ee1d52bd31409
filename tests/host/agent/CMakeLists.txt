piso_test(agent piso_agent)
