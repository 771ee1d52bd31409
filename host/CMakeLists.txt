# From the bottom up: a layer includes only those before it. scripts/check-layers reads this list.
set(PISO_LAYERS base core config session providers tools agent runtime plugins frontends cli)
piso_add_subdirectories(${PISO_LAYERS})
