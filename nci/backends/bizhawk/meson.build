nci_sources += files(
  'backend.c',
  'bizhawk.c',
  'check.c',
  'controls.c',
  'link.c',
  'memory.c',
  'names.c',
  'wire.c',
)
