piso_bundled_plugin()
piso_embed_config(loop-guard loop-guard)
