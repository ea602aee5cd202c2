nci_sources += files(
  'error.c',
  'fiber.c',
  'file.c',
  'json.c',
  'loop.c',
  'net.c',
  'printable.c',
  'signals.c',
  'text.c',
  'work.c',
)
