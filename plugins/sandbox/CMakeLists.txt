piso_bundled_plugin(fmt::fmt)
piso_embed_config(sandbox sandbox)
