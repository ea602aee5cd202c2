nci_sources += files(
  'action_lock.c',
  'backend.c',
  'buttons.c',
  'control.c',
  'diagnosis.c',
  'emu.c',
  'errand.c',
  'memory.c',
  'options.c',
  'scoped_pause.c',
  'status.c',
)
