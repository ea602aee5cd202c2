nci_sources += files(
  'freeze.c',
  'sample.c',
  'sampler.c',
  'value_io.c',
  'watch.c',
)
