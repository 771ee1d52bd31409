# From the bottom up: a layer includes only those before it. scripts/check-layers reads this list.
set(PISO_LAYERS base core config session providers tools agent runtime plugins frontends cli)
foreach(layer IN LISTS PISO_LAYERS)
  add_subdirectory(${layer})
endforeach()
