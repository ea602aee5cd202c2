nci_sources += files(
  'condition.c',
  'play.c',
)
