nci_sources += files(
  'access.c',
  'action_lock.c',
  'buttons.c',
  'control.c',
  'diagnosis.c',
  'emu.c',
  'memory.c',
  'open.c',
  'own.c',
  'scoped_pause.c',
  'status.c',
)
