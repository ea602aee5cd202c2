nci_sources += files(
  'capture.c',
  'game.c',
  'memory.c',
  'ram_regions.c',
  'regions.c',
  'running.c',
)
