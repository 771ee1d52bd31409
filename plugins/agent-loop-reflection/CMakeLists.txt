piso_bundled_plugin()
piso_embed_config(agent-loop-reflection cnife-agent-loop-reflection)
