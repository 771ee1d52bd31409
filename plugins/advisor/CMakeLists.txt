piso_bundled_plugin()
piso_embed_config(advisor advisor)
