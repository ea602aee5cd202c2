nci_sources += files(
  'action_lock.c',
  'buttons.c',
  'control.c',
  'diagnosis.c',
  'emu.c',
  'errand.c',
  'memory.c',
  'open.c',
  'scoped_pause.c',
  'status.c',
)
